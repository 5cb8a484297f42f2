#pragma once

#include "backport/pipeline.hpp"
#include "saved/pause.hpp"

namespace backhaul::resume {

/// The settings of `continue`, with what the paused run was given as their defaults. `repo` is where the
/// user ran it.
Settings resumed_settings(Settings settings, const saved::PausedState& state, const git::Repository& repo);

/// What settles the conflict that a backport paused on.
enum class Settle { by_worktree, by_skipping, by_repair };

/// `backhaul continue` and `backhaul repair`: settles the conflict and goes on through the pipeline. The
/// pause stays until the backport is published, and longer if its worktree has changed by then, so no work is
/// lost.
Results resume_pause(backport::Pipeline& pipeline, const saved::PauseFolder& folder, saved::PausedState state,
                     Settle how);

}  // namespace backhaul::resume
