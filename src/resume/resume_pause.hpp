#pragma once

#include <functional>

#include "backport/pipeline.hpp"
#include "saved/pause.hpp"

namespace backhaul::resume {

/// `settings`, for a run in the clone itself if the user started it in `repo`, the worktree of a pause.
Settings outside_of_pauses(Settings settings, const git::Repository& repo);

/// What settles the conflict that a backport paused on.
enum class Settle { by_worktree, by_skipping, by_repair };

struct Paused {
  saved::PauseFolder folder;
  saved::Record record;
  Settle how = Settle::by_worktree;
};

/// `backhaul continue` and `backhaul repair`: settles the conflict and goes on through the pipeline. The
/// pause stays until the backport is published, and longer if its worktree has changed by then. `forge` is
/// null offline.
Results resume_pause(backport::Pipeline& pipeline, git::Clone& clone, const policy::Policy& policy,
                     forge::Forge* forge, publish::Outbox& outbox, Paused pause);

}  // namespace backhaul::resume
