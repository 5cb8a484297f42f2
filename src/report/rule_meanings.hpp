#pragma once

#include "model/resolution.hpp"

namespace backhaul::report {

/// What the rule of a resolution did, in words for a reviewer who has not read the manual. Empty if the
/// rule's name or the resolution's `detail` says it already.
std::string meaning_of(const Resolution& resolution);

}  // namespace backhaul::report
