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

/// Removes the names that are words of `code`.
void strike_names_in(std::string_view code, NamePaths& names);

}  // namespace backhaul::concerns
