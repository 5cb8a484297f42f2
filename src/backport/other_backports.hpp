#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/backport.hpp"
#include "pick/compose.hpp"
#include "publish/privacy.hpp"

namespace backhaul::backport {

/// The commits from `base` to `head`, as another target of the same change may reuse them.
pick::OtherBackport as_other_backport(const git::Repository& repo, const std::string& target,
                                      const git::Oid& base, const git::Oid& head, std::string where);

/// The backports of the plan's change to other branches that are open, local or paused, in that order.
/// Nothing in them is from an unpublished commit other than the plan's own. `forge` is null offline.
std::vector<pick::OtherBackport> find_other_backports(git::Clone& clone, const policy::Policy& policy,
                                                      forge::Forge* forge, publish::Privacy& privacy,
                                                      const pick::Context& context, const Plan& plan);

/// Whether the edit from the tree `before` to `after` brings in a line that an unpushed commit of this clone
/// added. The plan's commits do not count, nor do the backports that it may reuse.
bool quotes_unpublished(git::Clone& clone, publish::Privacy& privacy, const Plan& plan,
                        const git::Oid& before, const git::Oid& after);

}  // namespace backhaul::backport
