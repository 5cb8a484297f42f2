#pragma once

#include "backport/pause.hpp"
#include "backport/pipeline.hpp"

namespace backhaul::backport {

/// The state of a pause that can be continued. Refuses one that was interrupted while it was being made.
PausedState open_pause(const PauseFolder& folder);

/// The settings of `continue`, with what the paused run was given as their defaults. `repo` is where the
/// user ran it.
Settings resumed_settings(Settings settings, const PausedState& state, const git::Repository& repo);

/// `backhaul continue`: settles the conflict with what the worktree holds or, with `skip`, by leaving the
/// commit out, and goes on through the pipeline. The pause stays until the backport is published, so a
/// failure loses no work.
Results resume_pause(Pipeline& pipeline, const PauseFolder& folder, const PausedState& state, bool skip);

}  // namespace backhaul::backport
