#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/concern.hpp"
#include "model/status.hpp"

namespace backhaul::release {

/// What one commit of a branch has of a change. It may have other work too, as after a squash.
struct BackportPart {
  git::Commit commit;
  git::Oid without;   ///< The commit's tree with the change taken out, and all else left in.
  Concerns concerns;  ///< Where the two could not be told apart for sure.
};

/// The parts of a change that are in `commits`, the newest first, or in its own commits if there are no
/// others. `forge` is null offline.
std::vector<BackportPart> backport_parts(git::Clone& clone, forge::Forge* forge, const Change& change,
                                         const git::Oids& commits, const history::BranchStatus& branch);

}  // namespace backhaul::release
