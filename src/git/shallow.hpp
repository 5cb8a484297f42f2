#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

/// Whether the clone has `commit` and its first parents, `depth` commits in all or as many as exist.
bool has_generations(const Objects& objects, const std::set<Oid>& boundary, Oid commit, int depth);

/// `git fetch --depth` cuts history at that depth even where the clone had more. This takes back each
/// cut made since `boundary_before` whose parents are there.
void restore_history(const Repository& repo, const std::set<Oid>& boundary_before);

/// Marks a fetch into a shallow clone while it runs. git holds `shallow.lock` for the whole download, and
/// if it is killed, that file stops every later fetch. A mark that is still there shows that the lock is
/// from a run of ours, so it is removed. The caller holds the lock of the repository's folder.
class ShallowFetch {
public:
  explicit ShallowFetch(const Repository& repo);
  ShallowFetch(const ShallowFetch&) = delete;
  ShallowFetch& operator=(const ShallowFetch&) = delete;
  ~ShallowFetch();

private:
  fs::path mark_;
};

}  // namespace backhaul::git
