#pragma once

#include <set>

#include "pipeline/queue.hpp"

namespace backhaul::pipeline {

/// Whether a pull request's labels ask for a branch that takes the request and does not exclude it.
bool is_wanted(Session& session, const PullRequest& pull, const std::string& target);

/// The pull requests whose backport to `target` was merged, or closed by people who did not want it.
std::set<long> settled_pulls(Session& session, const std::string& target);

/// `backhaul pick --pending`: all that is labelled and still owed to the options' targets, or to any.
Queue plan_pending(Session& session, const Options& options);

/// After `target` has moved: its open backports that nobody has touched, to be rebuilt, and the changes
/// whose backports waited or conflicted.
Queue plan_retries(Session& session, const Options& options, const std::string& target);

}  // namespace backhaul::pipeline
