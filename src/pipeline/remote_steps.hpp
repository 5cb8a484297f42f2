#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

enum class RemoteKind { workflow, check };

/// Posts the comments that start the job's deferred checks, and says whether it has such checks.
bool request_checks(Session& session, Job& job);

/// Carries out the job's deferred verify steps of one kind, on its pushed head, and says whether it had any.
bool run_remote_steps(Session& session, Job& job, RemoteKind kind);

}  // namespace backhaul::pipeline
