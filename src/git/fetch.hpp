#pragma once

#include <future>

#include <set>

#include "git/repository.hpp"

namespace backhaul::git {

/// What git's file `shallow` holds for these commits.
std::string shallow_file_text(const std::set<Oid>& ids);

/// Whether the clone has `commit` and its first parents, `depth` commits in all or as many as exist.
bool has_generations(const Objects& objects, const std::set<Oid>& boundary, Oid commit, int depth);

/// One `git fetch` that moves no ref and leaves FETCH_HEAD alone. It runs beside the caller, and keeps other
/// runs of backhaul from fetching into the clone.
///
/// git holds `shallow.lock` for the whole download, and if it is killed, that file stops every later fetch.
/// So a fetch into a shallow clone makes a mark. One that is still there shows that the lock is ours.
class Fetch {
public:
  struct Request {
    std::string remote;
    Strings wanted;            ///< Ids and whole names of refs.
    int depth = 1;             ///< For a shallow clone.
    std::optional<Oid> known;  ///< A commit that the clone has, although no ref may lead to it.
    Strings flags;
  };

  /// `run` runs git, and throws if it fails.
  Fetch(const Repository& repo, const Request& request, const std::function<void(const Call&)>& run);
  Fetch(const Fetch&) = delete;
  Fetch& operator=(const Fetch&) = delete;
  ~Fetch();

  /// Waits for it, gives the clone back any history that `--depth` cut off, and throws what `run` did.
  void finish();

private:
  const Repository& repo_;
  Descriptor lock_;
  std::set<Oid> boundary_;
  bool marked_ = false;
  std::future<void> running_;
};

/// Puts right what a killed fetch of ours left. A run needs this even if it has nothing to fetch, since the
/// download may have arrived without the record of where its history ends.
void recover_from_killed_fetch(const Repository& repo);

}  // namespace backhaul::git
