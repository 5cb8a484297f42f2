#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// `backhaul cut`. `from` is a commit of the source, or empty for its tip. The first result is for the new
/// branch, the second for the change to the policy. A rerun does what is left.
Results run_cut(Session& session, const Options& options, const std::string& branch, const std::string& from);

}  // namespace backhaul::pipeline
