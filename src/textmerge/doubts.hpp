#pragma once

#include "textmerge/draft.hpp"

namespace backhaul::textmerge {

/// Why the merged lines are probably not what a person would write, if there is a reason.
Doubt find_doubt(const Draft& draft, bool other_conflicts);

}  // namespace backhaul::textmerge
