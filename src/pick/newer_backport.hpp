#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// Whether `name` is `than` with higher numbers, as `release/2.0` is for `release/1.9`.
bool is_newer_branch(const std::string& name, const std::string& than);

/// The positions of `targets`, in their own order except that each comes before those that it is newer than.
std::vector<size_t> newest_first(const Strings& targets);

/// The few release branches that are next newer than the target. The nearest, whose code is most alike, is
/// first.
Strings newer_branches(const Context& context);

/// Settles all conflicts as another backport of `commit` did, if that applies here: one that is merged into a
/// newer branch, or one of the context's other backports.
void reuse_newer_backport(const Context& context, const git::Commit& commit, const git::Oid& onto,
                          Attempt& attempt);

}  // namespace backhaul::pick
