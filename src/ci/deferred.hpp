#pragma once

#include "pipeline/queue.hpp"

/// Requests that cannot be served now. A label keeps them: people can see it and take it off, and every
/// later event and `pick --pending` find it.
namespace backhaul::bot {

/// Labels the pull request for each target that waits, lacks a prerequisite or has no result yet, as
/// before the merge. Those with no result get one.
void defer_unserved(pipeline::Session& session, const pipeline::Options& options,
                    const pipeline::Request& request, Results& results);

/// Says on a pull request why a request for it has no target, and returns that reason.
std::string explain_no_target(pipeline::Session& session, const pipeline::Options& options,
                              const PullRequest& pull);

}  // namespace backhaul::bot
