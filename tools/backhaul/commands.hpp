#pragma once

#include "command.hpp"

/// Each command has a file of its own name.
namespace backhaul::cli {

Command pick_command();
Command continue_command();
Command repair_command();  ///< With `continue`, of which it is a form.
Command abort_command();
Command regen_command();
Command verify_command();
Command matrix_command();
Command publish_command();
Command check_command();
Command bot_command();
Command status_command();
Command where_command();
Command triage_command();
Command sync_command();
Command bump_command();
Command cut_command();
Command release_command();
Command exclude_command();
Command revert_command();
Command retire_command();
Command init_command();
Command doctor_command();
Command completion_command();
Command manual_command();

/// In the order that help lists them.
inline std::vector<Command> all_commands() {
  return {pick_command(),   continue_command(), repair_command(),     abort_command(),   regen_command(),
          verify_command(), matrix_command(),   publish_command(),    check_command(),   bot_command(),
          status_command(), where_command(),    triage_command(),     exclude_command(), revert_command(),
          sync_command(),   bump_command(),     cut_command(),        release_command(), retire_command(),
          init_command(),   doctor_command(),   completion_command(), manual_command()};
}

}  // namespace backhaul::cli
