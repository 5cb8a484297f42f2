#pragma once

#include "textmerge/draft.hpp"

namespace backhaul::textmerge {

/// Rejects edits that stand apart as text, but that act on one variable or rest on one number.
Doubt check_shared_values(const Draft& draft);

}  // namespace backhaul::textmerge
