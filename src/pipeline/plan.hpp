#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// Who asked for a target. A frozen branch takes explicit requests only.
enum class Asked { by_label, explicitly };

/// The branches that a pull request's labels ask for, spelt as the repository spells them.
Strings labelled_targets(Session& session, const PullRequest& pull);

/// Why labels on this pull request ask for nothing, if so: it is a backport itself, or is not for the source.
std::optional<std::string> why_labels_are_ignored(Session& session, const PullRequest& pull);

/// Throws a usage error unless one of `targets` exists.
void require_some_target(Session& session, const Strings& targets);

/// A job with its base pinned, or ended as skipped or failed if the branch takes no such request.
Job start_job(Session& session, const std::string& target, Asked asked);

/// A job that backports `changes`, which are in landing order.
Job plan_backport(Session& session, const Options& options, const std::string& target, Asked asked,
                  Changes changes);

/// One job for each target of the pull requests, commits and ranges in `words`.
Jobs plan_pick(Session& session, const Options& options, const Strings& words);

}  // namespace backhaul::pipeline
