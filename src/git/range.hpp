#pragma once

#include "git/origin.hpp"

namespace backhaul::git {

/// The commits that `last` holds and `known` do not.
Oids commits_between(const Repository& repo, const Oid& last, const Oids& known);
/// The first-parent commits after `base` up to `last`, oldest first.
Oids first_parent_range(const Repository& repo, const Oid& base, const Oid& last);

/// Deepens a shallow clone until it has every commit that `last` holds and `known` do not. A common ancestor
/// is not enough: a merge can lead to one while older commits are still cut off. Offline, throws a git error.
void fetch_range(const Repository& repo, Origin& origin, const Oid& last, const Oids& known);

}  // namespace backhaul::git
