#pragma once

#include "history/matcher.hpp"
#include "model/status.hpp"

namespace backhaul::history {

/// The changes that were made on the branch alone and that the source may need too. `divergence` has read for
/// all changes.
std::vector<BranchOnly> find_branch_only(const Comparison& comparison, const Divergence& divergence,
                                         Matcher& matcher);

}  // namespace backhaul::history
