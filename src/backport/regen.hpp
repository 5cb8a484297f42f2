#pragma once

#include "backport/pipeline.hpp"

namespace backhaul::backport {

/// Plans to rerun the generators of each branch.
Backports plan_regen(git::Clone& clone, const policy::Policy& policy, const Options& options,
                     const Strings& targets);

/// `backhaul regen`. With `check_only` it publishes nothing, and stale files are a failure.
Results run_regen(git::Clone& clone, const policy::Policy& policy, Pipeline& pipeline, bool check_only);

}  // namespace backhaul::backport
