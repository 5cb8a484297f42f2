#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// The line that `git cherry-pick -x` adds.
std::string origin_line(const git::Oid& commit);
/// The commits that a message says it was picked from, the nearest last.
git::Oids origins_in(std::string_view message);

/// The commit in the history of `tip` that is `commit` or a pick of it, unless it was reverted since.
std::optional<git::Oid> find_holder(const Context& context, const git::Oid& tip, const git::Commit& commit);

/// Whether the target's history has such a commit.
bool history_has(const Context& context, const git::Commit& commit);

}  // namespace backhaul::pick
