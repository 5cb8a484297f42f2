#include "release/sync.hpp"

#include "change_flags.hpp"
#include "commands.hpp"

namespace backhaul::cli {

Command sync_command() {
  struct Flags : ChangeFlags {
    bool check = false;
  };
  const auto flags = std::make_shared<Flags>();
  Command command{"sync", "Bring a branch's `sync` paths level with the source", "backhaul sync --to 12.9.x",
                  flags->for_change(), [flags](Invocation& invocation) {
                    const pipeline::Options options = flags->apply(invocation);
                    return invocation.finish(pipeline::run_sync(invocation.session(), options, flags->check));
                  }};
  command.options.push_back(
      {"--check", "", "Change nothing, and exit 1 if they have drifted", &flags->check});
  return command;
}

}  // namespace backhaul::cli
