#include "commands.hpp"

#include "backport/resume_hand_off.hpp"

namespace backhaul::cli {

Command publish_command() {
  struct Flags {
    std::string hand_off;
    Strings results;
    bool dry_run = false;
    bool local = false;
  };
  const auto flags = std::make_shared<Flags>();
  return {"publish",
          "Check a hand-off and its results, and open the pull requests",
          "backhaul publish --hand-off work --results results",
          {{"--hand-off", "DIR", "The hand-off to publish", &flags->hand_off, true},
           {"--results", "PATH", "A file from `verify --result`, or a folder of them; may be repeated",
            &flags->results},
           {"--dry-run", "", "Check it, but move no ref and write nothing to GitHub", &flags->dry_run},
           {"--local", "", "Use no network; the result stays on a local branch", &flags->local}},
          [flags](Invocation& invocation) {
            invocation.settings().local = flags->local;
            const std::vector<fs::path> results(flags->results.begin(), flags->results.end());
            const backport::HandOff hand_off = backport::load_hand_off(flags->hand_off);
            backport::Options options = hand_off.options;
            options.dry_run = flags->dry_run;
            auto pipeline = invocation.pipeline(options);
            return invocation.finish(backport::resume_hand_off(pipeline, flags->hand_off, hand_off, results));
          }};
}

}  // namespace backhaul::cli
