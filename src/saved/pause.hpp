#pragma once

#include "saved/record.hpp"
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

/// A person's work that was taken out of a pause, in a commit under refs/backhaul/dropped/.
struct DroppedWork {
  std::string ref;
  git::Oid commit;
  Strings edited;   ///< The files that they had changed or added in the worktree.
  Strings moved;    ///< What a commit cannot hold: ignored files, and work inside submodules.
  fs::path folder;  ///< Where that is now; empty if there is none.

  /// A sentence that tells them where it is.
  [[nodiscard]] std::string describe() const;
};

/// Lays out a record's conflict in a worktree of its own, under the repository's git folder, and stores the
/// record beside it. Unless it was `resumed`, an earlier pause of the same backport is kept as it is. git's
/// rerere learns only from a backport that `is_public`. Returns warnings.
Strings pause(const git::Repository& repo, const Record& record, const std::optional<Resumption>& resumed,
              bool is_public);

PauseFolder pause_folder(const git::Repository& repo, const std::string& branch);

/// The record of a pause that can be continued. Refuses one that was interrupted while it was being made.
Record open_pause(const PauseFolder& folder);

std::vector<PauseFolder> list_pauses(const git::Repository& repo);

/// `name` is its branch, its target or one of its pull requests. If that is empty, it is the only one, or the
/// one that the user is in. Throws a usage error otherwise.
PauseFolder choose_pause(const git::Repository& repo, const std::string& name);

/// Works whatever state the pause is in. It first saves all of a person's work that is not in `result`, the
/// last commit of the backport that was made from it.
[[nodiscard]] std::optional<DroppedWork> drop_pause(const git::Repository& repo, const PauseFolder& folder,
                                                    const std::optional<git::Oid>& result = std::nullopt);

}  // namespace backhaul::saved
