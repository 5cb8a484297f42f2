#pragma once

#include "model/resolution.hpp"

namespace backhaul::report {

/// What the rule of a resolution did, in words for a reviewer who has not read the manual. It is Markdown.
std::string meaning_of(const Resolution& resolution);

}  // namespace backhaul::report
