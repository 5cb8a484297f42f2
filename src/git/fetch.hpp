#pragma once

#include <future>

#include "git/shallow.hpp"

namespace backhaul::git {

/// One `git fetch` that moves no ref and leaves FETCH_HEAD alone. It runs beside the caller.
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

  /// Waits for it, and throws what `run` did.
  void finish();

private:
  FetchGuard guard_;
  std::future<void> running_;
};

}  // namespace backhaul::git
