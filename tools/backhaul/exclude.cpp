#include "release/exclude.hpp"

#include "change_flags.hpp"
#include "commands.hpp"
#include "outcomes.hpp"

namespace backhaul::cli {

Command exclude_command() {
  struct Flags : ChangeFlags {
    Strings changes;
    std::string reason;
  };
  const auto flags = std::make_shared<Flags>();
  const auto run = [flags](Invocation& invocation) {
    release::checked_reason(flags->reason);
    auto pipeline = invocation.pipeline_in_one_repository(flags->apply(invocation));
    const Strings& targets = pipeline.options().targets;
    const Changes changes = request::ChangeReader(invocation.clone(), invocation.forge())
                                .read_exactly(flags->changes, targets, invocation.policy().source);
    Strings names;
    for (const auto& change : changes) names.push_back(change.reference());
    const Result result = release::run_exclude(invocation.clone(), invocation.policy(), invocation.forge(),
                                               pipeline, changes, flags->reason);
    const std::string purpose = "exclude " + summarise(names) + " from " + join(targets, ", ");
    return finish(invocation, {report::proposal_outcome(result, purpose)});
  };
  Command command{
      "exclude",
      "Record in the policy that a branch does without some changes",
      "backhaul exclude 123 --to 1.x --reason 'needs the new parser'",
      {{"CHANGE", "", "A pull request's number or URL, a commit, or a range A..B", &flags->changes, true},
       {"--reason", "TEXT", "Why; `status` shows it", &flags->reason}},
      run};
  append(command.options, flags->for_change_without({"--allow-api-removal", "--install-toolkit"}));
  return command;
}

}  // namespace backhaul::cli
