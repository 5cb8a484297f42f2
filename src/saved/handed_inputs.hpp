#pragma once

#include "saved/hand_off.hpp"

/// The history, tags and submodules that go along with a hand-off, since a runner has no token to fetch them.
namespace backhaul::saved {

fs::path inputs_folder(const fs::path& hand_off);

/// Writes them for each job that a runner has a command for. It also brings their LFS objects into the clone.
void write_build_inputs(git::Clone& clone, const policy::Policy& policy, const HandOff& hand_off,
                        const fs::path& folder);

}  // namespace backhaul::saved
