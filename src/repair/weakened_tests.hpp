#pragma once

#include "model/concern.hpp"
#include "pick/difference.hpp"
#include "policy/policy.hpp"

/// Whether a repair made the steps easier to pass. `repaired` are the files that it settled or edited.
namespace backhaul::repair {

/// A concern for each test of the target or of the source's change that the repair removes, skips or weakens,
/// unless the source's change does so itself.
Concerns find_weakened_tests(const git::Objects& objects, const policy::Branch& branch,
                             const pick::Comparison& comparison, const Strings& repaired);

/// A concern for each script that a verify step runs, and each file of settings of its test runner, in which
/// the repair does more than the source's change.
Concerns find_edited_steps(const git::Objects& objects, const policy::Branch& branch,
                           const pick::Comparison& comparison, const Strings& repaired);

}  // namespace backhaul::repair
