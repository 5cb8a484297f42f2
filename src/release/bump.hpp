#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// `--to`, or else the one branch that a request about a component can mean. A usage error if several can.
Strings versioned_targets(Session& session, const Options& options, const std::string& component,
                          const std::string& request);

/// `backhaul bump`. `name` is a component, or `ctk` for the toolkit pin; `request` is `patch`, `minor`,
/// `major` or a version.
Results run_bump(Session& session, const Options& options, const std::string& name,
                 const std::string& request);

}  // namespace backhaul::pipeline
