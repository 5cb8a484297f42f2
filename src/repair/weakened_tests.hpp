#pragma once

#include "model/concern.hpp"
#include "pick/difference.hpp"
#include "policy/policy.hpp"

/// Whether a repair made the steps easier to pass. `repaired` are the files that it settled or edited.
namespace backhaul::repair {

/// Whether the change deletes the file, or the whole folder that it is in.
bool goes_with_change(const git::Objects& objects, const git::Oids& sources, const std::string& path);

/// Whether a file is named as tests and their helpers and data are, or matches a step's `tests`.
bool is_for_tests(const policy::Branch& branch, const std::string& path);

/// Whether only a part of such a file is tests, as in Rust.
bool has_tests_among_code(const std::string& path);

/// A concern for each test of the target or of the source's change that the repair removes, skips or weakens,
/// unless the source's change does so itself.
Concerns find_weakened_tests(const git::Objects& objects, const policy::Branch& branch,
                             const pick::Comparison& comparison, const Strings& repaired);

/// A concern for each file through which the repair may have changed what the verify steps check: a script or
/// a runner's settings in which it does more than the source's change, a new file of its own, and code that
/// could write a test report.
Concerns find_edited_steps(const git::Objects& objects, const policy::Branch& branch,
                           const pick::Comparison& comparison, const Strings& repaired);

}  // namespace backhaul::repair
