#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// Settles all conflicts as the backport of `commit` on a newer release branch did, if that applies here.
/// A newer branch has the target's name with higher numbers, as `release/2.0` has for `release/1.9`.
void reuse_newer_backport(const Context& context, const git::Commit& commit, const git::Oid& onto,
                          Attempt& attempt);

}  // namespace backhaul::pick
