#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

/// The trees of a pick: the change from `base` to `source` is to be made in `target`.
struct Sides {
  Oid base;
  Oid target;
  Oid source;
};

struct Conflict {
  std::string path;
  /// git's name for it (`content`, `add/add`, `modify/delete`, `rename/delete`, `file location`,
  /// `binary`, ...), or `lfs` or `merge-driver` for a merge that git calls clean and is not.
  std::string kind;
  std::optional<Entry> base;
  std::optional<Entry> target;
  std::optional<Entry> source;
  std::string note;  ///< Why a merge that seemed possible was not made.
};

struct Merge {
  Oid tree;  ///< With markers in the files that conflict.
  std::vector<Conflict> conflicts;
};

enum class DirectoryRenames {
  conflict,  ///< As `git cherry-pick` does unless told otherwise.
  follow,
};

/// The merge that `git cherry-pick` would make with the target checked out, without a checkout.
Merge merge_trees(const Repository& repo, const Sides& sides,
                  DirectoryRenames renames = DirectoryRenames::conflict);

/// Whether `text` has a line that opens or closes a conflict, beyond those that `innocent` has too.
bool has_conflict_markers(std::string_view text, std::string_view innocent = "");

}  // namespace backhaul::git
