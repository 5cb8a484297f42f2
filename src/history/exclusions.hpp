#pragma once

#include "model/change.hpp"
#include "policy/policy.hpp"

namespace backhaul::history {

/// Absent if it names a commit.
std::optional<long> excluded_pull(const policy::Exclusion& exclusion);

/// The entry under `exclude` that names this pull request or one of these commits, or null.
const policy::Exclusion* find_exclusion(const policy::Branch& branch, std::optional<long> pull,
                                        const git::Oids& commits);

/// The command that adds such an entry for a change.
std::string exclude_command(const Change& change, const std::string& branch);
/// The command that it decides against.
std::string pick_command(const std::string& change, const std::string& branch, bool is_online);

}  // namespace backhaul::history
