#pragma once

#include "git/objects.hpp"
#include "policy/policy.hpp"

namespace backhaul::steps {

/// The step's test files that the change adds or edits.
git::Edits changed_tests(const policy::Step& step, const std::vector<git::FileChange>& changes);

/// The change's other files that `tests` may need in order to run: those that are named as tests are, such as
/// fixtures and data, and those that name a new test file, as a list of tests does. They may hold the fix
/// too.
git::Edits test_helpers(const git::Objects& objects, const git::Edits& tests,
                        const std::vector<git::FileChange>& changes);

}  // namespace backhaul::steps
