#pragma once

#include "backport/pipeline.hpp"
#include "saved/local_backport.hpp"

namespace backhaul::resume {

/// `backhaul publish BRANCH`: publishes the commits of a local backport as they are, with the proof that they
/// have. If the target, the branch or the policy has changed since, they are rebased and proved again.
Results resume_local(backport::Pipeline& pipeline, const saved::LocalBackport& local);

}  // namespace backhaul::resume
