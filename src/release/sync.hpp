#pragma once

#include "backport/pipeline.hpp"

namespace backhaul::release {

/// `backhaul sync`. With `check_only` it changes nothing, and drift is a failure.
Results run_sync(git::Clone& clone, const policy::Policy& policy, backport::Pipeline& pipeline,
                 bool check_only);

}  // namespace backhaul::release
