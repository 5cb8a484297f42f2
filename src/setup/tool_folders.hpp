#pragma once

#include "setup/recipe.hpp"

namespace backhaul::setup {

/// What the sandbox must be told to show, so that the recipes find the programs that the user would run, and
/// the packages that those have downloaded.
Strings folders_to_read(const Recipes& recipes, const Environment& environment);

}  // namespace backhaul::setup
