#pragma once

#include "model/concern.hpp"
#include "policy/policy.hpp"
#include "repair/difference.hpp"

namespace backhaul::repair {

/// A concern for each test of the target or of the source's change that the result removes, skips or weakens,
/// unless the source's change does so itself. `repaired` are the files that the repair settled or edited.
Concerns find_weakened_tests(const git::Objects& objects, const policy::Branch& branch,
                             const Comparison& comparison, const Strings& repaired);

/// A concern if the source changes code, and the repair keeps only what is around it, such as its tests.
Concerns find_dropped_code(const git::Objects& objects, const Comparison& comparison,
                           const Strings& repaired);

}  // namespace backhaul::repair
