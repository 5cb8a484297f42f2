#pragma once

#include "history/branch_history.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {

struct Wait {
  Changes needed;
  Strings reasons;
};

/// What a backport waits for, if git conflicts on it for want of changes that are on their way to its
/// target.
std::optional<Wait> find_wait(const pick::Context& context, history::BranchHistory& history,
                              forge::Forge& forge, const Backport& backport);

}  // namespace backhaul::backport
