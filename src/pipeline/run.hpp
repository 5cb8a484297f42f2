#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// Takes planned jobs through compose, prove and publish, or as far as a hand-off.
Results run_jobs(Session& session, const Options& options, Jobs jobs);

/// Takes one job from wherever it is to its end: published, paused, or ready for a hand-off.
void advance(Session& session, const Options& options, Job& job);

/// `advance` without its last stage, and whether the job goes on to that. If the change does not apply
/// cleanly, `catch_up` runs before the open pull requests are searched for its prerequisites.
bool prepare(Session& session, const Options& options, Job& job, const std::function<void()>& catch_up);

/// Tells each source pull request what became of it, waits for checks, and gives the jobs' results.
Results conclude(Session& session, const Options& options, Jobs& jobs);

/// `backhaul pick`: `words` are pull requests, commits and ranges.
Results run_pick(Session& session, const Options& options, const Strings& words);

/// A change that backhaul makes itself, such as a version bump.
struct Proposal {
  std::string command;
  std::string branch;
  std::string title;            ///< Also the subject of its commit.
  std::string opening;          ///< In Markdown.
  git::Oid tree;                ///< The target's tree with the change made.
  bool regenerate_all = false;  ///< Run every generator, not just those whose inputs changed.
};

/// Gives a live job from `start_job` its proposal, ready for `run_jobs`.
void propose(Session& session, const Options& options, Job& job, const Proposal& proposal);

/// `--to`, or else every active release branch of the policy. A usage error if there is none.
Strings chosen_targets(Session& session, const Options& options);

}  // namespace backhaul::pipeline
