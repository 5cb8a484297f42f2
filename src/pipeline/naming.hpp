#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// Fills in a backport's branch, title and opening words from the policy's templates.
void name_backport(Session& session, Job& job);

/// Gives a job its branch: `wanted`, or the nearest name that git can store. Refuses the name of a
/// branch that people work on.
void set_branch(Session& session, Job& job, const std::string& wanted);

/// The command that takes a person, in any clone, to where this backport stopped.
std::string reproduce_command(Session& session, const Options& options, const Job& job);

}  // namespace backhaul::pipeline
