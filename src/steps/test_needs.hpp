#pragma once

#include <set>

#include "util/text.hpp"

/// What the code of tests, in any language, shows that they need from the machine.
namespace backhaul::steps {

/// Whether a file depends on the value that an environment variable had when the tests started. One that
/// sets or removes the variable does not, unless it also skips a test by it.
bool reads_variable(std::string_view code, const std::string& name);

/// The paths in the home folder, as `~/path`, that stand within a few lines of one of these tests' names.
Strings home_paths_near(std::string_view code, const std::set<std::string, std::less<>>& tests);

/// Whether a test's message says something like "no credentials" or "the API key is not set".
bool speaks_of_a_missing_login(std::string_view message);

}  // namespace backhaul::steps
