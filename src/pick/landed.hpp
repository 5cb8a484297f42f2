#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/change.hpp"

namespace backhaul::pick {

/// How many generations of a pull request's merge commit a shallow clone needs to tell what it landed.
int landing_depth(const PullRequest& pull);

/// What a merged pull request landed, however it was merged. The commits are checked against
/// the pull request's own change; if they disagree it refuses rather than guess.
Change landed_change(git::Clone& clone, forge::Forge& forge, const PullRequest& pull);

/// A pull request found by its number in the subjects of a branch's history.
std::optional<Change> change_in_history(const git::Repository& repo, const git::Oid& tip, long number);

}  // namespace backhaul::pick
