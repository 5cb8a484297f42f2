#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"

namespace backhaul::request {

/// Backport branches go to the fork that the policy or a `pushurl` names, or else to the repository itself.

/// `forge` is null offline.
git::Origin& push_remote(git::Clone& clone, const policy::Policy& policy, const forge::Forge* forge);

/// OWNER/NAME of that repository.
std::string push_repository(git::Clone& clone, const policy::Policy& policy, const forge::Forge& forge);

/// For release branches and tags, which are of no use in a fork. Throws a usage error if pushes go to one.
void require_no_pushurl_fork(git::Clone& clone);

/// `name`, or a variant of it if git could not store it beside `taken`, as with `a/b` beside `a`.
std::string storable_name(const std::string& name, const std::map<std::string, git::Oid>& taken);

}  // namespace backhaul::request
