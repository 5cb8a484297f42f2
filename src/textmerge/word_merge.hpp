#pragma once

#include <optional>
#include <string>

#include "textmerge/lines.hpp"

namespace backhaul::textmerge {

/// Both edits of a passage, unless they change the same word. White space is merged apart from the words,
/// so one side may have indented, aligned or wrapped what the other reworded.
std::optional<std::string> merge_words(const Versions& passage);

/// Whether two texts differ in nothing but white space between words.
bool same_words(std::string_view a, std::string_view b);

}  // namespace backhaul::textmerge
