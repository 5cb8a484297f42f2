#pragma once

#include "git/fetch.hpp"
#include "git/origin.hpp"

namespace backhaul::git {

/// A repository together with the remote that its branches come from.
class Clone {
public:
  /// `fork` is the remote that pushes go to, if that is another one.
  Clone(Repository& repo, std::string remote, Origin::Reach reach, std::string fork = "")
      : repo_(repo), origin_(repo, std::move(remote), reach), fork_(std::move(fork)) {
    recover_from_killed_fetch(repo);
  }

  Repository& repo() { return repo_; }
  Objects& objects() { return repo_.objects(); }
  Progress& progress() { return repo_.progress(); }
  Origin& origin() { return origin_; }
  [[nodiscard]] bool is_online() const { return origin_.is_online(); }
  [[nodiscard]] const std::string& fork() const { return fork_; }

  /// Another remote, by its name or its URL.
  Origin& other_remote(const std::string& remote) {
    return others_.try_emplace(remote, repo_, remote, Origin::Reach::online).first->second;
  }

private:
  Repository& repo_;
  Origin origin_;
  std::string fork_;
  std::map<std::string, Origin> others_;
};

}  // namespace backhaul::git
