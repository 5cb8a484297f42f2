#include "backport/resume_pause.hpp"
#include "change_flags.hpp"
#include "commands.hpp"

namespace backhaul::cli {

namespace {

struct ContinueFlags {
  std::string name;
  bool skip = false;
  bool local = false;
  bool dry_run = false;
  bool no_steps = false;
  bool allow_api_removal = false;
};

int run_continue(Invocation& invocation, const ContinueFlags& flags) {
  invocation.settings().local = flags.local;
  const backport::PauseFolder folder = backport::choose_pause(invocation.repo(), flags.name);
  const backport::PausedState state = backport::open_pause(folder);

  backport::Options options = state.options;
  options.pause = backport::Pause::always;
  options.prerequisites = backport::Prerequisites::ignore;
  options.dry_run = flags.dry_run;
  options.no_steps = options.no_steps || flags.no_steps;
  options.allow_api_removal = options.allow_api_removal || flags.allow_api_removal;

  Invocation resumed(backport::resumed_settings(invocation.settings(), state, invocation.repo()),
                     invocation.console());
  resumed.pin_policy(state.policy);
  auto pipeline = resumed.pipeline(options);
  return invocation.finish(backport::resume_pause(pipeline, folder, state, flags.skip));
}

}  // namespace

Command continue_command() {
  const auto flags = std::make_shared<ContinueFlags>();
  return {"continue",
          "Finish a backport that paused on a conflict",
          "backhaul continue backport-1123-to-12.9.x",
          {{"NAME", "", "Its branch, target or pull request, if several are paused", &flags->name},
           {"--skip", "", "Leave out the commit that conflicts, and your edits to it", &flags->skip},
           {"--local", "", "Use no network; the result stays on a local branch", &flags->local},
           {"--dry-run", "", "Do the work, but publish nothing and stay paused", &flags->dry_run},
           no_steps_flag(flags->no_steps),
           allow_api_removal_flag(flags->allow_api_removal)},
          [flags](Invocation& invocation) { return run_continue(invocation, *flags); }};
}

}  // namespace backhaul::cli
