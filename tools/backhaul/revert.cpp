#include "release/revert.hpp"

#include "change_flags.hpp"
#include "commands.hpp"
#include "outcomes.hpp"

namespace backhaul::cli {

Command revert_command() {
  struct Flags : ChangeFlags {
    std::string change;
    std::string reason;
  };
  const auto flags = std::make_shared<Flags>();
  const auto run = [flags](Invocation& invocation) {
    auto pipeline = invocation.pipeline_in_one_repository(flags->apply(invocation));
    const Changes changes =
        request::ChangeReader(invocation.clone(), invocation.forge())
            .read_exactly({flags->change}, pipeline.options().targets, invocation.policy().source);
    if (changes.size() != 1)
      throw Error(ErrorKind::usage, "revert takes one change",
                  "Name a pull request or a commit, not a range.");
    return finish(invocation, release::run_revert(invocation.clone(), invocation.policy(), invocation.forge(),
                                                  pipeline, changes[0], flags->reason));
  };
  Command command{
      "revert",
      "Undo a backport, and record that it is not owed again",
      "backhaul revert 123 --to 1.x --reason 'breaks old clients'",
      {{"CHANGE", "", "The original pull request's number or URL, or its commit", &flags->change, true},
       {"--reason", "TEXT", "Why; it goes into the policy", &flags->reason}},
      run};
  append(command.options, flags->for_change());
  return command;
}

}  // namespace backhaul::cli
