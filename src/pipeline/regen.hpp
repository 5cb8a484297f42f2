#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// A job that reruns a branch's generators.
Job plan_regen(Session& session, const Options& options, const std::string& target);

/// `backhaul regen`. With `check_only` it publishes nothing, and stale files fail the job.
Results run_regen(Session& session, const Options& options, bool check_only);

}  // namespace backhaul::pipeline
