#pragma once

#include "request/pulls.hpp"

namespace backhaul::backlog {

/// For `resolve.dependents: join`. Each gives the changes of the one backport that holds all of a result's
/// prerequisites, so that it can be rebuilt with the result's own changes added, or else nothing.

/// Looks among backports that are to be handed off, and takes that one out.
Changes take_unpublished_backport(Backports& unpublished, const Result& result);

/// Looks among the open backports that no person has touched.
Changes open_backport_to_join(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                              const Result& result);

}  // namespace backhaul::backlog
