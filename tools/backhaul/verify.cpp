#include "pipeline/verify.hpp"

#include "change_flags.hpp"
#include "commands.hpp"

namespace backhaul::cli {

Command verify_command() {
  struct Flags : ChangeFlags {
    std::string entry;
    std::string result;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{
      "verify", "Run the verify steps on a branch or a hand-off", "backhaul verify --to 12.9.x",
      flags->for_targets(), [flags](Invocation& invocation) {
        const pipeline::Options options = flags->apply(invocation);
        const pipeline::Verification verification{flags->entry, flags->result};
        return invocation.finish(options.hand_off.empty()
                                     ? pipeline::verify_branches(invocation.session(), options, verification)
                                     : pipeline::verify_hand_off(invocation.settings(), invocation.console(),
                                                                 options, verification));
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
