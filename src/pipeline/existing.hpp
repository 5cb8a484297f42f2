#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// The open pull requests into `target` that can be believed about what they backport: those from this
/// repository, from the policy's fork, or by the repository's own people.
std::vector<PullRequest> trusted_open_pulls(Session& session, const std::string& target);

/// The pull requests, open or closed, that were made from the job's branch.
std::vector<PullRequest> pulls_from_branch(Session& session, const Job& job);

/// Ends the job as `present` if its backport was merged and has not been reverted. Content cannot always
/// tell: a reviewer may have adapted it, and a squash drops the `cherry picked from` lines.
void end_if_merged(Session& session, const Options& options, Job& job);

/// Looks for the job's pull request among the open ones. If it is there, either the job goes on to
/// rebuild it, or it ends as `open` after finishing whatever an interrupted run left undone.
void meet_existing(Session& session, const Options& options, Job& job);

}  // namespace backhaul::pipeline
