#pragma once

#include "git/repository.hpp"
#include "util/glob.hpp"

namespace backhaul::git {

/// The tracked files that differ from the index, for the working tree and index that `here` selects.
/// A file that still has the bytes that git checked out is not among them, although `git status` may list
/// it, as it does a file with CRLF that was committed under a `text` attribute.
Strings edited_files(const Repository& repo, const Call& here);
/// Updates the index with these files, or their absence, and returns its tree.
Oid stage_files(const Repository& repo, const Call& here, const Strings& paths);

/// A folder that `repo`'s git fills and reads, with its filters and its way to missing blobs, and with an
/// index that is kept elsewhere. Whatever commands do to a `.git` in the folder has no effect on it.
class WorkFolder {
public:
  /// `settings` are arguments for git that come before each command.
  WorkFolder(const Repository& repo, fs::path path, fs::path index, Strings settings);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] const fs::path& index() const { return index_; }

  /// Makes the tracked files those of `commit`. Other files stay.
  void check_out(const Oid& commit) const;
  /// What `git ls-files` lists with these arguments.
  [[nodiscard]] Strings list(const Strings& arguments = {}) const;
  /// The tracked files that were changed since the last `check_out` or `store`.
  [[nodiscard]] Strings edited() const;
  /// Those, and the new files that git does not ignore. The files of `forced` count even then, and those of
  /// `outputs` unless a `.gitignore` names them.
  [[nodiscard]] Strings written(const Strings& forced = {}, const Globs& outputs = {}) const;
  /// Writes these files to the repository's objects, and returns the tree with them.
  [[nodiscard]] Oid store(const Strings& paths) const;

private:
  [[nodiscard]] Call here(const Strings& args) const;

  const Repository& repo_;
  fs::path path_;
  fs::path index_;
  Strings settings_;
};

}  // namespace backhaul::git
