#pragma once

#include "history/branch_history.hpp"
#include "pick/compose.hpp"
#include "request/pulls.hpp"

namespace backhaul::backport {

/// `result`, or `waiting` if git conflicts on it only for want of changes that are on their way to its
/// target.
Result unless_waiting(const pick::Context& context, history::BranchHistory& history, forge::Forge& forge,
                      request::BackportPulls& pulls, Result result);

}  // namespace backhaul::backport
