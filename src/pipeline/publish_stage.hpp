#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// The publish stage: leaves the job's commits on a local branch, or pushes them and opens or updates
/// their pull request. A conflict or a failed step gets a draft only if the policy asks for one.
void deliver(Session& session, const Options& options, Job& job);

/// Waits for the checks of a job that `deliver` left awaiting them, and updates its pull request.
void await_checks(Session& session, const Options& options, Job& job);

/// Does what the pull request's marker says is still to do: its metadata, and auto-merge.
void finish_pull_request(Session& session, Job& job, const PullRequest& pull);

}  // namespace backhaul::pipeline
