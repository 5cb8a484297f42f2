#pragma once

#include "textmerge/alignment.hpp"
#include "textmerge/infer.hpp"

namespace backhaul::textmerge {

/// Why the words of the source's new lines do not fit the target, if they do not.
std::optional<std::string> check_names(const Alignment& target, const Alignment& source,
                                       std::string_view merged, const Evidence& evidence);

}  // namespace backhaul::textmerge
