#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

/// Whether the clone has `commit` and its first parents, `depth` commits in all or as many as exist.
bool has_generations(const Objects& objects, const std::set<Oid>& boundary, Oid commit, int depth);

/// `git fetch --depth` cuts history at that depth even where the clone had more. This takes back each
/// cut made since `boundary_before` whose parents are there.
void restore_history(const Repository& repo, const std::set<Oid>& boundary_before);

}  // namespace backhaul::git
