#pragma once

#include "textmerge/draft.hpp"

namespace backhaul::textmerge {

/// Checks that each line of a conflict still belongs to the code that it was written for, is read as it was
/// on its own side, and keeps a body if it had one.
Doubt check_placement(const Draft& draft);

}  // namespace backhaul::textmerge
