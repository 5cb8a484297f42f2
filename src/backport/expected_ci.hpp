#pragma once

#include <set>

#include "forge/forge.hpp"
#include "git/objects.hpp"
#include "model/backport.hpp"

/// Which CI a backport is going to start, so that its silence is not taken for a pass.
namespace backhaul::backport {

/// The services that report on a commit. backhaul's own check and job are no sign of CI.
std::set<std::string> services_in(const std::vector<forge::Check>& checks);

/// Those that reported on the last pull request into the target. If there is none, those that did on the
/// target and on the original.
std::set<std::string> expected_services(forge::Forge& forge, const Plan& plan);

/// A workflow of the backport's own tree that its pull request or its push must start; empty if there is
/// none.
std::string expected_workflow(const git::Objects& objects, const forge::Forge& forge,
                              const Backport& backport);

}  // namespace backhaul::backport
