#pragma once

#include "backport/pipeline.hpp"
#include "saved/record.hpp"

namespace backhaul::resume {

/// The options with which to publish a local backport. Its commits may be pushed, but the repair command sees
/// what is unpublished, or what a person added, only if that was allowed.
Options options_to_publish(const git::Repository& repo, publish::Privacy& privacy,
                           const saved::Record& local);

/// `backhaul publish BRANCH`: publishes the commits of a local backport as they are, with the results that
/// its steps had. If the target, the files or the policy have changed since, the steps run again.
Results resume_local(backport::Pipeline& pipeline, git::Clone& clone, const policy::Policy& policy,
                     forge::Forge& forge, const saved::Record& local);

}  // namespace backhaul::resume
