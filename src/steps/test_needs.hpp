#pragma once

#include <set>

#include "policy/policy.hpp"
#include "util/text.hpp"

/// What the code of tests, in any language, shows that they need from the machine.
namespace backhaul::steps {

/// False if it seems only to build or lint, and another of `all` the verify steps to test.
bool may_run_tests(const policy::Step& step, const std::vector<policy::Step>& all);

/// Whether a file depends on the value that an environment variable had when the tests started. One that
/// sets or removes the variable does not, unless it also skips a test by it.
bool reads_variable(std::string_view code, const std::string& name);

/// The paths in the home folder, as `~/path`, that stand within a few lines of a skip, and of one of these
/// tests' names or of a text among their `reasons`.
Strings home_paths_near(std::string_view code, const std::set<std::string, std::less<>>& tests,
                        std::string_view reasons);

/// Whether a test's message says something like "no credentials" or "the API key is not set".
bool speaks_of_a_missing_login(std::string_view message);

/// The same for "not configured" or "not set up", which need not be about a secret.
bool speaks_of_a_missing_setting(std::string_view message);

}  // namespace backhaul::steps
