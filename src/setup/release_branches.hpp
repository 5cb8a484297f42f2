#pragma once

#include "util/text.hpp"

namespace backhaul::setup {

/// The branches among `names` that are named after a version, the newest first.
Strings release_branches_among(const Strings& names);

}  // namespace backhaul::setup
