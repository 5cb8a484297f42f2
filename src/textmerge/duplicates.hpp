#pragma once

#include "textmerge/draft.hpp"

namespace backhaul::textmerge {

/// Checks that the two sides did not each do the same thing in their own way: add one line, definition,
/// import or number, or make one fix.
Doubt check_duplicates(const Draft& draft);

}  // namespace backhaul::textmerge
