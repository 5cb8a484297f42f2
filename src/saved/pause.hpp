#pragma once

#include "saved/paused_state.hpp"
#include "util/branch_name.hpp"

namespace backhaul::saved {

/// The folder of one paused backport, named after its branch.
struct PauseFolder {
  fs::path path;

  [[nodiscard]] fs::path worktree() const { return path / "worktree"; }
  [[nodiscard]] fs::path state() const { return path / "state"; }
  [[nodiscard]] fs::path brief() const { return path / "brief.md"; }
  [[nodiscard]] std::string branch() const { return branch_of_file_name(path.filename().string()); }
  /// Keeps the tree with the markers from `git gc`.
  [[nodiscard]] std::string ref() const { return "refs/backhaul/paused/" + branch(); }
};

/// Lays out a backport's conflict in a worktree of its own, under the repository's git folder, and stores
/// what `continue` needs beside it. An earlier pause of the same backport is kept as it is, with a warning.
Strings pause(const git::Repository& repo, const policy::File& policy, const Settings& settings,
              const Options& options, const Backport& backport);

PauseFolder pause_folder(const git::Repository& repo, const std::string& branch);

/// The state of a pause that can be continued. Refuses one that was interrupted while it was being made.
PausedState open_pause(const PauseFolder& folder);

std::vector<PauseFolder> list_pauses(const git::Repository& repo);

/// `name` is its branch, its target or one of its pull requests. If that is empty, it is the only one, or the
/// one that the user is in. Throws a usage error otherwise.
PauseFolder choose_pause(const git::Repository& repo, const std::string& name);

/// Works whatever state the pause is in.
void drop_pause(const git::Repository& repo, const PauseFolder& folder);

/// `backhaul abort`. Returns the names of those it dropped.
Strings abort_pauses(const git::Repository& repo, const std::string& name, bool all);

}  // namespace backhaul::saved
