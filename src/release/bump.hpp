#pragma once

#include "backport/pipeline.hpp"

namespace backhaul::release {

/// `--to`, or else the one branch that a request about a component can mean. A usage error if several can.
Strings versioned_targets(git::Origin& origin, const policy::Policy& policy, const Strings& named,
                          const std::string& component, const std::string& request);

/// `backhaul bump`. `name` is a component, or `ctk` for the toolkit pin; `request` is `patch`, `minor`,
/// `major` or a version.
Results run_bump(backport::Pipeline& pipeline, const std::string& name, const std::string& request);

}  // namespace backhaul::release
