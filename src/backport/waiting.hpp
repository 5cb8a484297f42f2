#pragma once

#include "backport/pulls.hpp"

namespace backhaul::backport {

/// `result`, or `waiting` if git conflicts on it only for want of changes that are on their way to its
/// target.
Result unless_waiting(const pick::Context& context, forge::Forge& forge, BackportPulls& pulls, Result result);

}  // namespace backhaul::backport
