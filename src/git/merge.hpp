#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

/// The trees of a pick: the change from `base` to `source` is to be made in `target`.
struct Sides {
  Oid base;
  Oid target;
  Oid source;
};

/// git's kinds of conflict. `lfs` and `merge_driver` are for a merge that git calls clean and is not.
enum class ConflictKind {
  content,
  add_add,
  binary,
  modify_delete,
  rename_delete,
  rename_rename,
  rename_involved_in_collision,
  file_directory,
  distinct_modes,
  file_location,
  file_in_way_of_directory_rename,
  directory_rename_collision,
  directory_rename_unclear_split,
  submodule,
  submodule_with_possible_resolution,
  submodule_not_initialized,
  submodule_history_not_available,
  submodule_may_have_rewinds,
  submodule_lacks_merge_base,
  lfs,
  merge_driver,
  unknown,
};
inline constexpr Names<ConflictKind, 22> conflict_kind_name{{"content",
                                                             "add/add",
                                                             "binary",
                                                             "modify/delete",
                                                             "rename/delete",
                                                             "rename/rename",
                                                             "rename involved in collision",
                                                             "file/directory",
                                                             "distinct modes",
                                                             "file location",
                                                             "file in way of directory rename",
                                                             "directory rename collision",
                                                             "directory rename unclear split",
                                                             "submodule",
                                                             "submodule with possible resolution",
                                                             "submodule not initialized",
                                                             "submodule history not available",
                                                             "submodule may have rewinds",
                                                             "submodule lacks merge base",
                                                             "lfs",
                                                             "merge-driver",
                                                             "unknown"}};

struct Conflict {
  std::string path;
  ConflictKind kind = ConflictKind::content;
  std::optional<Entry> base;
  std::optional<Entry> target;
  std::optional<Entry> source;
  std::string note;  ///< Why a merge that seemed possible was not made.

  /// Whether the change edits a file that the target does not have.
  [[nodiscard]] bool is_missing_on_target() const { return kind == ConflictKind::modify_delete && !target; }
};

struct Merge {
  Oid tree;  ///< With markers in the files that conflict.
  std::vector<Conflict> conflicts;
};

enum class DirectoryRenames {
  conflict,  ///< As `git cherry-pick` does unless told otherwise.
  follow,
};

/// The files that a merge of these trees reads, unless it has to follow renames.
Oids blobs_to_merge(const Objects& objects, const Sides& sides);

/// The merge that `git cherry-pick` would make with the target checked out, without a checkout.
Merge merge_trees(const Repository& repo, const Sides& sides,
                  DirectoryRenames renames = DirectoryRenames::conflict);

/// Whether git writes markers for any of these. For the other kinds it keeps one side's file.
bool has_markers(const std::vector<Conflict>& conflicts);

}  // namespace backhaul::git
