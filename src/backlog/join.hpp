#pragma once

#include "request/pulls.hpp"

namespace backhaul::backlog {

/// For `resolve.dependents: join`. Each gives the changes of the one backport that holds all of a backport's
/// prerequisites, so that it can be rebuilt with that one's own changes added, or else nothing.

/// Looks among backports that are to be handed off, and takes that one out.
Changes take_unpublished_backport(Backports& unpublished, const Backport& backport);

/// Looks among the open backports that no person has touched.
Changes open_backport_to_join(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                              const Backport& backport);

}  // namespace backhaul::backlog
