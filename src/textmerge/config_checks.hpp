#pragma once

#include "textmerge/draft.hpp"

namespace backhaul::textmerge {

/// Checks that a configuration or dependency file gets no fault that neither side had: JSON or YAML that does
/// not parse, or a key that is given twice.
Doubt check_config(std::string_view path, const Versions& versions, std::string_view merged);

/// Checks that a checksum does not come from one side while the version next to it comes from the other.
Doubt check_checksums(const Alignment& target, const Alignment& source);

}  // namespace backhaul::textmerge
