#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// Lays out the job's conflict in a worktree of its own, under the repository's git folder, and stores
/// what `continue` needs beside it. An earlier pause of the same backport is kept as it is.
void pause_job(Session& session, const Options& options, Job& job);

/// What `continue` may add to the options that the backport started with.
struct Resumption {
  std::string name;   ///< Its branch or target; empty for the only one, or the one that the user is in.
  bool skip = false;  ///< Leave out the commit that conflicts, whatever the worktree holds.
  bool dry_run = false;
  bool no_steps = false;
  bool allow_api_removal = false;
};

/// `backhaul continue`. The pause stays until the backport is delivered, so a failure loses no work.
Results run_continue(const Settings& settings, Progress& progress, const Resumption& resumption);

/// `backhaul abort`, which works whatever state the pause is in. Returns the names of those it dropped.
Strings run_abort(const Settings& settings, Progress& progress, const std::string& name, bool all);

}  // namespace backhaul::pipeline
