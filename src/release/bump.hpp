#pragma once

#include "backport/pipeline.hpp"
#include "backport/plan.hpp"
#include "report/release.hpp"
#include "versions/version.hpp"

namespace backhaul::release {

/// `--to`, or else the one branch that a request about a component can mean. A usage error if several can.
Strings versioned_targets(git::Origin& origin, const policy::Policy& policy, const Strings& named,
                          const std::string& component, const std::string& request);

/// The change that writes a version into a component's files and pins. Refuses one that the branch cannot
/// take.
backport::Proposal propose_version(git::Clone& clone, const policy::Branch& branch, const git::Oid& tip,
                                   const policy::Component& component, const versions::Version& version);

/// `backhaul bump`. `name` is a component, or `ctk` for the toolkit pin; `request` is `patch`, `minor`,
/// `major` or a version. `since` is the tag where the changelog's new section starts, or empty.
report::Outcomes run_bump(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                          backport::Pipeline& pipeline, const std::string& name, const std::string& request,
                          const std::string& since);

}  // namespace backhaul::release
