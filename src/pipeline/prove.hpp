#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// Whether any of them runs on this machine.
bool any_command(const std::vector<policy::Step>& steps);

/// The paths that the job changes, and the generated ones that it held back.
Strings paths_at_stake(const git::Objects& objects, const Job& job);

/// Runs the generators and formatters and commits what they change.
void regenerate(Job& job, steps::Runner& runner);

/// Whether a generator was deferred, so that the job's generated files may be stale.
bool awaits_generator(const Job& job);

/// Ends the job as `present` if, with all generated, it changes nothing.
void end_if_unchanged(const git::Objects& objects, Job& job);

/// Fails the job if it removes a public name and nobody allowed that.
void guard_api(Session& session, const Options& options, Job& job);

/// Runs the verify steps that are commands, up to the first failure. The others are recorded as deferred.
void run_verify_steps(Job& job, steps::Runner& runner);

/// The record of a verify step that did not run.
StepResult deferred_step(const policy::Step& step, const std::string& why);

/// The prove stage: all of the above that the options ask for.
void prove(Session& session, const Options& options, Job& job, steps::Runner& runner);

}  // namespace backhaul::pipeline
