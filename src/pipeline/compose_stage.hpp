#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// Chooses the generated files that are held back from the merge: those whose generator will run, here
/// or after a hand-off. The others are merged as text. `runner` is null if another job runs them.
void choose_regenerated(Session& session, const Options& options, Job& job, steps::Runner* runner);

/// Makes the job's commits. On a conflict it tries prerequisites and the external resolver, as the
/// options allow, and ends the job as `conflict` if one remains.
void compose_job(Session& session, const Options& options, Job& job, steps::Runner& runner);

/// Settles the conflict that the job stopped on with `files`, credits that to `rule`, and carries on.
void settle_conflict(const pick::Context& context, Job& job, const git::Edits& files, Rule rule);

/// Looks for the prerequisites of the conflict that the job stopped on.
void note_prerequisites(Session& session, const pick::Context& context, Job& job);

/// Turns the state of the composition into the job's status.
void record_composition(Session& session, const Options& options, Job& job);

}  // namespace backhaul::pipeline
