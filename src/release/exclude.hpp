#pragma once

#include "backport/pipeline.hpp"

namespace backhaul::release {

/// `backhaul exclude`: records in the policy that the pipeline's targets do without these changes. While the
/// pull request for that is open, each call adds to it. The one result is for that pull request.
Results run_exclude(backport::Pipeline& pipeline, const Changes& changes, const std::string& reason);

/// `reason` on one line. A usage error if there is none.
std::string checked_reason(const std::string& reason);

}  // namespace backhaul::release
