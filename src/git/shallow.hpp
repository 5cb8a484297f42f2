#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

/// What git's file `shallow` holds for these commits.
std::string shallow_file_text(const std::set<Oid>& ids);

/// Whether the clone has `commit` and its first parents, `depth` commits in all or as many as exist.
bool has_generations(const Objects& objects, const std::set<Oid>& boundary, Oid commit, int depth);

/// Keeps other runs of backhaul from fetching into the clone, and marks a fetch into a shallow one.
///
/// git holds `shallow.lock` for the whole download, and if it is killed, that file stops every later fetch.
/// A mark that is still there shows that the lock is from a run of ours.
class FetchGuard {
public:
  explicit FetchGuard(const Repository& repo);
  FetchGuard(const FetchGuard&) = delete;
  FetchGuard& operator=(const FetchGuard&) = delete;
  ~FetchGuard();

  /// After the fetch, gives the clone back any history that `--depth` cut off.
  void keep_history() const;

private:
  const Repository& repo_;
  Descriptor lock_;
  std::set<Oid> boundary_;
  bool marked_ = false;
};

/// Puts right what a killed fetch of ours left. A run needs this even if it has nothing to fetch, since the
/// download may have arrived without the record of where its history ends.
void recover_from_killed_fetch(const Repository& repo);

}  // namespace backhaul::git
