#pragma once

#include "backport/local_backport.hpp"
#include "backport/pipeline.hpp"

namespace backhaul::backport {

/// `backhaul publish BRANCH`: publishes the commits of a local backport as they are, with the proof that they
/// have. If the target, the branch or the policy has changed since, they are rebased and proved again.
Results resume_local(Pipeline& pipeline, const LocalBackport& local);

}  // namespace backhaul::backport
