#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

/// A commit's files in a scratch folder, for running a policy's commands.
///
/// The folder is a repository of its own that borrows the clone's objects and has a copy of its tags.
/// Unlike `git worktree add`, that shares no configuration (where a CI checkout keeps its token), hooks
/// or refs with the clone, and a killed run leaves nothing registered in it.
class Checkout {
public:
  Checkout(const Repository& repo, const Oid& commit, const Environment& environment);

  [[nodiscard]] fs::path path() const { return scratch_.path() / "work"; }
  /// A place beside the files for things that must not be committed.
  [[nodiscard]] const fs::path& side() const { return scratch_.path(); }

  /// The tree that `git add --all` would give, written to the clone's objects. Those of `forced` that are
  /// there count even if git ignores them.
  [[nodiscard]] Oid snapshot(const Strings& forced = {}) const;
  /// Makes the files and HEAD those of `commit`. Ignored files stay.
  void reset(const Oid& commit);

private:
  /// Runs the clone's git here, with its filters and its way to missing blobs, and an index of ours.
  [[nodiscard]] std::string run_here(const Strings& args) const;

  const Repository& repo_;
  Scratch scratch_;
  std::optional<Repository> own_;
};

}  // namespace backhaul::git
