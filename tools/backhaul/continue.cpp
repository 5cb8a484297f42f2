#include "change_flags.hpp"
#include "commands.hpp"
#include "pipeline/pause.hpp"

namespace backhaul::cli {

Command continue_command() {
  struct Flags : pipeline::Resumption {
    bool local = false;
  };
  const auto flags = std::make_shared<Flags>();
  return {
      "continue",
      "Finish a backport that paused on a conflict",
      "backhaul continue backport-1123-to-12.9.x",
      {{"NAME", "", "Its branch, target or pull request, if several are paused", &flags->name},
       {"--skip", "", "Leave out the commit that conflicts, and your edits to it", &flags->skip},
       {"--local", "", "Use no network; the result stays on a local branch", &flags->local},
       {"--dry-run", "", "Do the work, but publish nothing and stay paused", &flags->dry_run},
       no_steps_flag(flags->no_steps),
       allow_api_removal_flag(flags->allow_api_removal)},
      [flags](Invocation& invocation) {
        invocation.settings().local = flags->local;
        return invocation.finish(pipeline::run_continue(invocation.settings(), invocation.console(), *flags));
      }};
}

}  // namespace backhaul::cli
