#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// `backhaul sync`. With `check_only` it changes nothing, and drift fails the job.
Results run_sync(Session& session, const Options& options, bool check_only);

}  // namespace backhaul::pipeline
