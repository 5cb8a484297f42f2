#include "backport/resume_hand_off.hpp"
#include "backport/resume_local.hpp"
#include "commands.hpp"

namespace backhaul::cli {
namespace {

struct PublishFlags {
  std::string branch;
  std::string hand_off;
  Strings results;
  bool dry_run = false;
  bool local = false;
};

Results publish_hand_off(Invocation& invocation, const PublishFlags& flags) {
  invocation.settings().local = flags.local;
  const backport::HandOff hand_off = backport::load_hand_off(flags.hand_off);
  backport::Options options = hand_off.options;
  options.dry_run = flags.dry_run;
  auto pipeline = invocation.pipeline(options);
  return backport::resume_hand_off(pipeline, flags.hand_off, hand_off,
                                   {flags.results.begin(), flags.results.end()});
}

Results publish_branch(Invocation& invocation, const PublishFlags& flags) {
  if (flags.branch.empty() || !flags.hand_off.empty() || !flags.results.empty() || flags.local) {
    throw Error(ErrorKind::usage, "`publish` takes either a local branch or --hand-off",
                "Run `backhaul publish BRANCH`, or `backhaul publish --hand-off DIR --results DIR`.");
  }
  const backport::LocalBackport local = backport::load_local_backport(invocation.repo(), flags.branch);
  if (invocation.settings().downstream_repo.empty())
    invocation.settings().downstream_repo = local.state.settings.downstream_repo;
  backport::Options options = local.state.options;
  options.dry_run = flags.dry_run;
  auto pipeline = invocation.pipeline(options);
  return backport::resume_local(pipeline, local);
}

}  // namespace

Command publish_command() {
  const auto flags = std::make_shared<PublishFlags>();
  return {
      "publish",
      "Open the pull request of a backport that was made with --local, or those of a hand-off",
      "backhaul publish --hand-off work --results results",
      {{"BRANCH", "", "A branch that `pick --local` made", &flags->branch},
       {"--hand-off", "DIR", "The hand-off to check and publish", &flags->hand_off},
       {"--results", "PATH", "A file from `verify --result`, or a folder of them; may be repeated",
        &flags->results},
       {"--dry-run", "", "Check it, but move no ref and write nothing to the forge", &flags->dry_run},
       {"--local", "", "With --hand-off: use no network; the result stays on a local branch", &flags->local}},
      [flags](Invocation& invocation) {
        const bool is_hand_off = flags->branch.empty() && !flags->hand_off.empty();
        return invocation.finish(is_hand_off ? publish_hand_off(invocation, *flags)
                                             : publish_branch(invocation, *flags));
      }};
}

}  // namespace backhaul::cli
