#pragma once

#include "pipeline/session.hpp"

/// Work for a merged pull request's backport that starts before the policy, which says where it goes, has
/// been read. The guess is `named`, or else what the labels seem to ask for. It decides nothing: a wrong one
/// costs a second fetch.
namespace backhaul::pipeline {

/// Starts the fetch, in a shallow clone, and returns. The remote's branches need not be listed yet.
void fetch_ahead(Session& session, const PullRequest& pull, const Strings& named);

/// Once they are listed: if the policy has to wait for a fetch, finds out meanwhile what the pull request
/// landed.
void read_ahead(Session& session, const PullRequest& pull, const Strings& named);

}  // namespace backhaul::pipeline
