#pragma once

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

}  // namespace backhaul::history
