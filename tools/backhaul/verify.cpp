
#include "backport/verify.hpp"
#include "backport/plan.hpp"
#include "change_flags.hpp"
#include "commands.hpp"

namespace backhaul::cli {

namespace {

/// A runner may have no clone, and then gets an empty repository for the hand-off's trees.
int verify_handed(Invocation& invocation, const backport::Options& options,
                  const backport::VerifyRequest& request) {
  const backport::HandOff hand_off = backport::load_hand_off(options.hand_off);
  backport::Settings settings = invocation.settings();
  settings.local = true;
  std::optional<Scratch> scratch;
  if (backport::catch_failure([&] { invocation.repo(); })) {
    settings.directory = scratch.emplace().path();
    settings.logs = fs::absolute(options.hand_off / "logs");
    git::Repository::create(settings.directory, settings.environment);
  }
  Invocation offline(settings, invocation.console());
  if (settings.policy_file.empty()) offline.pin_policy(hand_off.policy);
  auto pipeline = offline.pipeline(options);
  return invocation.finish(backport::verify_hand_off(pipeline, hand_off, request));
}

}  // namespace

Command verify_command() {
  struct Flags : ChangeFlags {
    std::string entry;
    std::string result;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{
      "verify", "Run the verify steps on a branch or a hand-off", "backhaul verify --to 12.9.x",
      flags->for_targets(), [flags](Invocation& invocation) {
        const backport::Options options = flags->apply(invocation);
        const backport::VerifyRequest request{flags->entry, flags->result};
        if (!options.hand_off.empty()) return verify_handed(invocation, options, request);
        auto pipeline = invocation.pipeline(options);
        return invocation.finish(backport::verify_branches(
            pipeline, backport::chosen_targets(pipeline.clone.origin(), pipeline.policy, options.targets),
            request));
      }};
  append(command.options,
         {{"--hand-off", "DIR", "Verify this hand-off; needs no token and no clone", &flags->hand_off},
          {"--entry", "NAME", "Run as this entry of the branch's matrix", &flags->entry},
          {"--result", "FILE", "Write the outcome here for `publish`, and generated files in FILE.bundle",
           &flags->result},
          flags->install_toolkit()});
  return command;
}

}  // namespace backhaul::cli
