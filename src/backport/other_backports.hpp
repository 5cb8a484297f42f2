#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/backport.hpp"
#include "pick/compose.hpp"

namespace backhaul::backport {

/// The commits from `base` to `head`, as another target of the same change may reuse them.
pick::OtherBackport as_other_backport(const git::Repository& repo, const std::string& target,
                                      const git::Oid& base, const git::Oid& head, std::string where);

/// The backports of the plan's change to other branches that are open, local or paused, in that order.
/// `forge` is null offline.
std::vector<pick::OtherBackport> find_other_backports(git::Clone& clone, const policy::Policy& policy,
                                                      forge::Forge* forge, const pick::Context& context,
                                                      const Plan& plan);

}  // namespace backhaul::backport
