#include "commands.hpp"
#include "pipeline/adopt.hpp"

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
            return invocation.finish(
                pipeline::publish_hand_off(invocation.session(), flags->hand_off, results, flags->dry_run));
          }};
}

}  // namespace backhaul::cli
