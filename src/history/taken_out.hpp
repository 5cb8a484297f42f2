#pragma once

#include "history/divergence.hpp"

namespace backhaul::history {

/// The later change of the source that takes a change's code out again, among other work and without calling
/// itself a revert. That may be a revert, or a better fix in another place; only a person can tell.
std::optional<size_t> taken_out_by(const Comparison& comparison, const Divergence& both, size_t change);

}  // namespace backhaul::history
