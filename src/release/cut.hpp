#pragma once

#include "backport/pipeline.hpp"

namespace backhaul::release {

/// `backhaul cut`. `from` is a commit of the source, or empty for its tip. The first result is for the new
/// branch, the second for the change to the policy. A rerun does what is left.
Results run_cut(backport::Pipeline& pipeline, const std::string& branch, const std::string& from);

}  // namespace backhaul::release
