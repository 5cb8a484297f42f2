#pragma once

#include "history/presence.hpp"
#include "model/status.hpp"

namespace backhaul::history {

/// Whether to try a pick of each change that is owed. A caller that goes on to pick them need not.
enum class Owed { try_picks, leave };

/// Gives these changes of the source, and all that are related to them, their states: from what the branch
/// has, what it needs and what the forge knows.
std::map<size_t, ChangeStatus> assess(const Comparison& comparison, Divergence& divergence,
                                      Presences& presences, const Records& records,
                                      const std::set<size_t>& changes, Owed owed);

}  // namespace backhaul::history
