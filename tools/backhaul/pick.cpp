#include "backlog/pending.hpp"
#include "backport/plan.hpp"
#include "change_flags.hpp"
#include "chooser.hpp"
#include "commands.hpp"

namespace backhaul::cli {
namespace {

struct PickFlags : ChangeFlags {
  Strings changes;
  bool pending = false;
  bool with_prerequisites = false;
  bool no_prerequisites = false;
  bool no_infer = false;
  bool pause = false;
  bool no_pause = false;
};

/// A conflict pauses when a person will read the outcome: at a terminal, or as text outside CI.
backport::Pause pause_mode(Invocation& invocation, const PickFlags& flags) {
  if (flags.no_pause) return backport::Pause::never;
  if (flags.pause || Console::is_interactive()) return backport::Pause::always;
  const Environment& environment = invocation.settings().environment;
  const bool unattended =
      invocation.console().wants_json() || lookup(environment, "CI") || lookup(environment, "GITHUB_ACTIONS");
  return unattended ? backport::Pause::never : backport::Pause::unless_drafted;
}

int run_pick_command(Invocation& invocation, PickFlags& flags) {
  if ((flags.with_prerequisites && flags.no_prerequisites) || (flags.pause && flags.no_pause)) {
    throw Error(ErrorKind::usage, "two of the flags contradict each other",
                "Give only one of each --with/--no pair.");
  }
  backport::Options options = flags.apply(invocation);
  options.infer = !flags.no_infer;
  options.pause = pause_mode(invocation, flags);
  if (flags.with_prerequisites) options.prerequisites = backport::Prerequisites::include;
  if (flags.no_prerequisites) options.prerequisites = backport::Prerequisites::ignore;
  if (flags.pending) {
    if (!flags.changes.empty() || flags.pause) {
      throw Error(ErrorKind::usage, "--pending finds the changes itself, and never pauses",
                  "Name changes without --pending, or narrow it with --to.");
    }
    if (flags.local) throw Error(ErrorKind::usage, "--local cannot see labels", "Run --pending without it.");
    options.queued = true;
    options.pause = backport::Pause::never;
    auto pipeline = invocation.pipeline(options);
    return invocation.finish(
        backlog::run_queue(pipeline, backlog::plan_pending(pipeline.clone, pipeline.policy, *pipeline.forge(),
                                                           options.targets, options.refresh)));
  }
  if (flags.changes.empty() && Console::is_interactive()) {
    flags.changes = choose_changes(invocation, options.targets);
    if (flags.changes.empty()) return invocation.finish({});
  }
  if (flags.changes.empty())
    throw Error(ErrorKind::usage, "nothing to pick", "Name a pull request or a commit: backhaul pick 123");
  if (flags.local && options.targets.empty())
    throw Error(ErrorKind::usage, "--local cannot see labels", "Name the branch with --to.");
  const Changes changes =
      backport::ChangeReader(invocation.clone(), invocation.forge())
          .read(flags.changes, options.targets, flags.local ? invocation.policy().source : "");
  auto pipeline = invocation.pipeline(options);
  return invocation.finish(
      pipeline.run(backport::plan_picks(pipeline.clone, pipeline.policy, options.targets, changes)));
}

}  // namespace

Command pick_command() {
  const auto flags = std::make_shared<PickFlags>();
  Command command{
      "pick",
      "Backport pull requests or commits",
      "backhaul pick 1123 --to 12.9.x",
      {{"CHANGE", "", "A pull request (123, #123, URL), commit or range A..B; several make one backport",
        &flags->changes}},
      [flags](Invocation& invocation) { return run_pick_command(invocation, *flags); }};
  append(command.options, flags->for_change());
  append(
      command.options,
      {{"--pending", "", "Backport all that is labelled and still owed, in landing order", &flags->pending},
       {"--with-prerequisites", "", "On a conflict, also backport the earlier changes that it needs",
        &flags->with_prerequisites},
       {"--no-prerequisites", "", "On a conflict, do not look for them", &flags->no_prerequisites},
       {"--no-infer", "", "Settle no conflict by inference", &flags->no_infer},
       {"--pause", "", "On a conflict, pause in a worktree even with --json or in CI", &flags->pause},
       {"--no-pause", "", "On a conflict, only report it", &flags->no_pause},
       {"--refresh", "", "Rebuild its open backport if the target moved and no person has touched it",
        &flags->options.refresh}});
  append(command.options, flags->for_hand_off());
  return command;
}

}  // namespace backhaul::cli
