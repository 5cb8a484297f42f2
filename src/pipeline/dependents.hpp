#pragma once

#include "pipeline/job.hpp"

/// Changes that build on others whose backports have not landed yet.
namespace backhaul::pipeline {

/// Ends a composed job as waiting if git conflicts on it only for want of changes that are on their way
/// to its target. Does nothing unless the options say that the job is one of a queue.
void wait_for_prerequisites(Session& session, const Options& options, Job& job);

/// The changes of the one backport that holds all of the job's prerequisites, if it can be rebuilt with
/// more: an open one that no person has touched, or one of `unpublished`, which is then taken out.
Changes backport_to_join(Session& session, const Job& job, Jobs& unpublished);

}  // namespace backhaul::pipeline
