#pragma once

#include "forge/forge.hpp"
#include "model/change.hpp"

namespace backhaul::backport {

/// Whether the policy adds anything to a pull request, or copies anything from its sources. It asks no
/// server.
bool has_metadata(const policy::Policy& policy, const Changes& sources);

/// Does what a pull request's marker says is still to do: its metadata, and auto-merge. Returns warnings.
Strings finish_pull(forge::Forge& forge, const policy::Policy& policy, const Changes& sources,
                    const PullRequest& pull);

/// The same for a pull request that was read a while ago, and that a person may have edited since.
Strings finish_interrupted(forge::Forge& forge, const policy::Policy& policy, const Changes& sources,
                           const PullRequest& pull);

/// Turns auto-merge off if the branch is no longer the one that was tested: the forge keeps it on when
/// someone with write access pushes. Returns a warning if it did.
Strings end_stale_auto_merge(forge::Forge& forge, const policy::Policy& policy, const PullRequest& pull);

}  // namespace backhaul::backport
