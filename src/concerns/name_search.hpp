#pragma once

#include <map>
#include <string>

#include "concerns/picked.hpp"

namespace backhaul::concerns {

/// Names, each with the path of a file.
using NamePaths = std::map<std::string, std::string, std::less<>>;

/// Of the names in `used`, those that the source defines and that the target's code in `language` has
/// nowhere, each with the file that defines it. `used` gives the file that uses each; the search starts near
/// the first.
NamePaths defined_on_source_alone(const Picked& picked, Language language, NamePaths used);

/// Of the names in `removed`, those that the backport's code in `language` uses and defines nowhere, and that
/// the source is rid of, each with a file that uses it. The search starts near the first file of `removed`.
NamePaths used_on_target_alone(const Picked& picked, Language language, NamePaths removed);

/// Removes the names that are words of `code`.
void strike_names_in(std::string_view code, NamePaths& names);

}  // namespace backhaul::concerns
