#pragma once

#include "runtime/runtime.hpp"

namespace backhaul::runtime {

/// The leading numbers of a version: 3 and 7 for Python 3.7.
using Series = std::vector<long>;

/// The oldest release series that a manifest with this text allows. Absent if it sets no lower bound.
std::optional<Series> oldest_allowed(const Runtime& runtime, const Manifest& manifest, std::string_view text);

Release release_of(const Runtime& runtime, const Series& series);

}  // namespace backhaul::runtime
