#pragma once

#include "forge/forge.hpp"
#include "model/change.hpp"

namespace backhaul::history {

/// The pull requests that one into a release branch says it backports, whoever wrote it: those of
/// `backported_pulls`, or else those in words such as "Backport #914 and #894", or in a title that ends as
/// a squashed commit's subject does.
std::vector<long> claimed_pulls(const PullRequest& pull);

enum class Claim {
  none,
  loose,  ///< By words that may mean something else. Enough to hold back what nobody asked for by name.
  firm,   ///< By its marker, or by "Backport of #N".
};

/// Whether a pull request into a release branch says that it backports `change`.
Claim claim_on(const PullRequest& pull, const Change& change);

/// Whether a pull request's word counts: it is from `forge`'s repository, from the one that backports are
/// pushed to, or by the repository's own people.
bool is_trusted(const PullRequest& pull, forge::Forge& forge, const std::string& push_repository);

}  // namespace backhaul::history
