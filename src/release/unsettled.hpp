#pragma once

#include "git/clone.hpp"
#include "policy/policy.hpp"

namespace backhaul::release {

/// Refuses a commit with conflict markers that a forward port brought to the source after the `previous`
/// release. Those of a release branch's own commits are for `status` to find.
void require_settled(git::Clone& clone, const policy::Policy& policy, const git::Oid& commit,
                     const git::Oids& previous);

}  // namespace backhaul::release
