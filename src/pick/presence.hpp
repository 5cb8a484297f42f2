#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// The line that `git cherry-pick -x` adds.
std::string origin_line(const git::Oid& commit);
/// The commits that a message says it was picked from, the nearest last.
git::Oids origins_in(std::string_view message);

/// Whether the target's history holds this commit, or a pick of it, that was not reverted since.
bool history_has(const Context& context, const git::Commit& commit);

}  // namespace backhaul::pick
