#pragma once

#include <cstdint>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "git/oid.hpp"

namespace backhaul::git {

class Repository;

/// What a tree holds under one name.
struct Entry {
  static constexpr uint32_t file_mode = 0100644;
  static constexpr uint32_t tree_mode = 0040000;
  static constexpr uint32_t submodule_mode = 0160000;

  uint32_t mode = file_mode;
  Oid id;

  /// Not a link, a folder or a submodule.
  [[nodiscard]] bool is_file() const { return (mode & 0170000U) == 0100000U; }
  [[nodiscard]] bool is_tree() const { return mode == tree_mode; }
  [[nodiscard]] bool is_blob() const { return !is_tree() && mode != submodule_mode; }
  bool operator==(const Entry&) const = default;
};

struct Commit {
  Oid id;
  Oid tree;
  Oids parents;        ///< As recorded, even at the edge of a shallow clone.
  std::string author;  ///< `Name <email> seconds zone`
  int64_t author_time = 0;
  int64_t commit_time = 0;
  std::string message;  ///< In UTF-8 if the commit names another encoding.
  bool is_signed = false;

  [[nodiscard]] std::string subject() const;
  /// Its first parent alone, or nothing for a root commit.
  [[nodiscard]] Oids first_parent() const { return parents.empty() ? Oids() : Oids{parents[0]}; }
};

/// A path that differs between two trees. Renames are a deletion and an addition.
struct FileChange {
  std::string path;
  std::optional<Entry> before;
  std::optional<Entry> after;
};

/// New entries by path; an empty one deletes.
using Edits = std::map<std::string, std::optional<Entry>>;

/// The object database, through libgit2. It never opens the clone itself, whose index, refs or
/// extensions libgit2 may not understand. What a partial clone lacks is fetched through git.
class Objects {
public:
  explicit Objects(const Repository& repo);
  ~Objects();

  /// Starts libgit2, which takes as long as three git calls, in the background.
  static std::future<void> warm_up();
  static Oid empty_tree() { return Oid("4b825dc642cb6eb9a060e54bf8d69288fbee4904"); }

  [[nodiscard]] bool has(const Oid& id) const;
  /// In a partial clone, gets those that are missing in one request. Elsewhere does nothing.
  void prefetch(const Oids& ids) const;
  void prefetch(const std::vector<FileChange>& changes) const;

  [[nodiscard]] Commit commit(const Oid& id) const;
  [[nodiscard]] Oid tree_of(const Oid& commit) const;
  /// The tree that a commit's change starts from: its first parent's, or the empty one.
  [[nodiscard]] Oid parent_tree(const Commit& commit) const;
  [[nodiscard]] std::string blob(const Oid& id) const;
  /// The bytes of a file or link; empty for anything else, or nothing.
  [[nodiscard]] std::string content(const std::optional<Entry>& entry) const;
  [[nodiscard]] std::optional<Entry> entry(const Oid& tree, std::string_view path) const;
  /// Like `entry`, but a folder counts as nothing.
  [[nodiscard]] std::optional<Entry> leaf(const Oid& tree, std::string_view path) const;
  /// The files that differ, sorted by path. Equal folders are never opened.
  [[nodiscard]] std::vector<FileChange> diff(const Oid& before, const Oid& after) const;
  [[nodiscard]] std::vector<std::string> changed_paths(const Oid& before, const Oid& after) const;
  /// Every file at or under `path`, by its full path.
  [[nodiscard]] std::map<std::string, Entry> files(const Oid& tree, const std::string& path = "") const;

  Oid write_blob(std::string_view content);
  /// `tree` with `edits` made. Refuses an edit that would replace a folder or file that is in its way.
  Oid edit_tree(const Oid& tree, const Edits& edits);
  /// An unsigned commit with a fixed author and date, to give git a tree where it wants a commit.
  Oid write_carrier(const Oid& tree, const Oids& parents, std::string_view label);

private:
  struct Store;
  std::unique_ptr<Store> store_;
};

}  // namespace backhaul::git
