#pragma once

#include "git/clone.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {

/// For a verified backport: `Remarks::untested_runtimes`. Where the policy has no verify command, nothing is
/// fetched to find them.
Strings untested_runtimes(git::Clone& clone, const policy::Policy& policy, const Backport& backport);

}  // namespace backhaul::backport
