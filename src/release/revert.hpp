#pragma once

#include "backport/pipeline.hpp"
#include "report/release.hpp"

namespace backhaul::release {

/// `backhaul revert`: undoes a change on each of the pipeline's targets, and excludes it from them. There is
/// an outcome for each target and, unless all of them stopped, a last one for the change to the policy.
report::Outcomes run_revert(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                            backport::Pipeline& pipeline, const Change& change, const std::string& reason);

}  // namespace backhaul::release
