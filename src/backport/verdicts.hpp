#pragma once

#include "backport/values.hpp"
#include "history/branch_history.hpp"

namespace backhaul::backport {

/// What history's verdicts on a plan's changes mean for its backport.

/// A label asks for a change once, and much may have happened since. This drops what the policy excludes,
/// what the source has reverted and what would land twice, and stops the plan if nothing is left.
Plan without_unwanted(history::BranchHistory& history, Plan plan, bool is_unattended);

/// `result` with the concerns that history raises, and `skipped` where `present` would not be true.
Result with_verdicts(history::BranchHistory& history, Result result, const std::string& source);

}  // namespace backhaul::backport
