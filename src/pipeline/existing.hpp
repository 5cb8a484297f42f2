#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// The open pull requests into `target` that can be believed about what they backport: those from this
/// repository, from the policy's fork, or by the repository's own people.
std::vector<github::PullRequest> trusted_open_pulls(Session& session, const std::string& target);

/// Looks for the job's pull request among the open ones. If it is there, either the job goes on to
/// rebuild it, or it ends as `open` after finishing whatever an interrupted run left undone.
void meet_existing(Session& session, const Options& options, Job& job);

}  // namespace backhaul::pipeline
