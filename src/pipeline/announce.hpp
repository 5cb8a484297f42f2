#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// Tells each source pull request, in its one comment, what became of the jobs not yet announced.
void announce(Session& session, const Options& options, Jobs& jobs);

}  // namespace backhaul::pipeline
