#pragma once

#include "model/backport.hpp"

namespace backhaul::repair {

/// Limits what the verify steps of a repaired backport count for, after its review. An agent could have made
/// them pass by other means than the fix.
///
/// If it changed what the steps check, they are deferred. If it changed tests, those confirm no fix. One of
/// the change's own tests that no longer runs is a concern.
void limit_proof(const git::Objects& objects, const policy::Branch& branch, Backport& backport);

}  // namespace backhaul::repair
