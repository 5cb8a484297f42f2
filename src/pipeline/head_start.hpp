#pragma once

#include "pipeline/session.hpp"

namespace backhaul::pipeline {

/// Starts the fetch that a merged pull request's backport will probably need, before the policy that says
/// where it goes has been read. The guess is `named`, or else what the labels would mean under the policy
/// at hand. It decides nothing: a wrong one costs a second fetch.
void fetch_ahead(Session& session, const github::PullRequest& pull, const Strings& named);

}  // namespace backhaul::pipeline
