#include "release/bump.hpp"

#include "change_flags.hpp"
#include "commands.hpp"
#include "outcomes.hpp"

namespace backhaul::cli {

Command bump_command() {
  struct Flags : ChangeFlags {
    std::string component;
    std::string version;
    std::string since;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{
      "bump",
      "Change a component's version wherever it is written, or the CUDA Toolkit's",
      "backhaul bump cuda-bindings patch --to 12.9.x",
      {{"COMPONENT", "", "One of the policy's components, or ctk for the toolkit", &flags->component, true},
       {"VERSION", "", "patch, minor, major or a version", &flags->version, true},
       {"--since", "TAG", "Where the changelog's notes start; by default the previous release",
        &flags->since}},
      [flags](Invocation& invocation) {
        auto pipeline = invocation.pipeline_in_one_repository(flags->apply(invocation));
        return finish(invocation,
                      release::run_bump(invocation.clone(), invocation.policy(), invocation.forge(), pipeline,
                                        flags->component, flags->version, flags->since));
      }};
  append(command.options, flags->for_change());
  return command;
}

}  // namespace backhaul::cli
