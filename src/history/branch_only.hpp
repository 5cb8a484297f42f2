#pragma once

#include "history/presence.hpp"
#include "model/status.hpp"

namespace backhaul::history {

/// The changes that were made on the branch alone and that the source may need too. `both` has read for
/// all changes.
std::vector<BranchOnly> find_branch_only(const Comparison& comparison, Divergence& both,
                                         Presences& presences);

/// The backports that left conflict markers on the branch, other than those that one of `changes` reports.
std::vector<ChangeStatus> find_unsettled(Divergence& both, Presences& presences, const Records& records,
                                         const std::vector<ChangeStatus>& changes);

}  // namespace backhaul::history
