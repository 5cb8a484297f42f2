#pragma once

#include "saved/pause.hpp"

namespace backhaul::saved {

/// What a person has done in the worktree of a paused backport.
struct PausedWork {
  git::WorktreeState worktree;
  bool is_untouched = false;
  std::optional<Error> objection;  ///< Why it does not settle the conflict yet.
  std::string messages;            ///< Those of the commits that they made there.
};

/// Refuses a worktree that git has lost track of.
PausedWork read_paused_work(const git::Repository& repo, const PauseFolder& folder, const Composition& work);

/// After a backport was made without its pause, as by reusing another target's: drops the pause if nobody has
/// worked in it, and otherwise returns a warning.
Strings drop_needless_pause(const git::Repository& repo, const std::string& branch);

}  // namespace backhaul::saved
