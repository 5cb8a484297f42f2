#pragma once

#include "github/pulls.hpp"

namespace backhaul::publish {

/// The pull requests that one into a release branch says it backports, whoever wrote it: those of
/// `backported_pulls`, or else those in words such as "Backport #914 and #894", or in a title that ends as
/// a squashed commit's subject does.
std::vector<long> claimed_pulls(const github::PullRequest& pull);

}  // namespace backhaul::publish
