#pragma once

#include "git/merge.hpp"

namespace backhaul::git {

/// All that a person can change in a worktree, apart from ignored files.
struct WorktreeState {
  Oid head;
  Oid tree;  ///< The tracked files as they are on disk.
  Strings untracked;

  bool operator==(const WorktreeState&) const = default;
};

/// A linked worktree in which a person settles a conflict, with their own configuration and tools.
class ConflictWorktree {
public:
  ConflictWorktree(const Repository& repo, fs::path path) : repo_(repo), path_(std::move(path)) {}

  /// Creates it if need be and makes it look as `git cherry-pick` leaves one: HEAD at `head`, markers in
  /// the files, and each conflict's sides in the index.
  void show(const Oid& head, const Merge& merge) const;

  /// The paths that are still unmerged in the index.
  [[nodiscard]] Strings unmerged() const;
  /// `shown` is the tree that it was given. The index is left as it is.
  [[nodiscard]] WorktreeState state(const Oid& shown) const;
  /// False if git has lost track of it, as after the clone was moved.
  [[nodiscard]] bool is_linked() const;
  /// Lets git's rerere, if the user has it on, record the conflict or its resolution. Returns whether that is
  /// all that it did: it may also have written an earlier resolution into the files.
  bool remember() const;

  /// Its tracked and untracked files as a tree, and the commits that it is or was at. Both work whatever
  /// has become of its index and of its link to the clone.
  [[nodiscard]] Oid all_files(const Oid& shown) const;
  [[nodiscard]] Oids visited_commits() const;

  /// The ignored files and folders, which `all_files` leaves out.
  [[nodiscard]] Strings ignored(const Oid& files) const;
  /// The submodules that have edits, new files, or commits that no remote of theirs has.
  [[nodiscard]] Strings submodules_with_work(const Oid& files) const;
  /// Moves these paths to the same places in `folder`. A submodule takes its repository along.
  void move_out(const Strings& paths, const fs::path& folder) const;

  /// Removes it and its registration, whatever is left of them.
  void remove() const;

private:
  [[nodiscard]] Call here(const Strings& args) const;
  [[nodiscard]] Call on_index(const fs::path& index, const Strings& args) const;
  [[nodiscard]] Call in_submodule(const std::string& path, const Strings& args) const;
  [[nodiscard]] Strings untracked() const;
  [[nodiscard]] Oid snapshot(const Oid& shown, const Strings& new_files = {}) const;
  [[nodiscard]] std::optional<fs::path> registration() const;

  const Repository& repo_;
  fs::path path_;
};

}  // namespace backhaul::git
