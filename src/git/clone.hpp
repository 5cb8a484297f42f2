#pragma once

#include "git/origin.hpp"

namespace backhaul::git {

/// A repository together with the remote that its branches come from.
class Clone {
public:
  /// `fork` is the remote that pushes go to, if that is another one.
  Clone(Repository& repo, std::string remote, Origin::Reach reach, std::string fork = "");

  Repository& repo() { return repo_; }
  Objects& objects() { return repo_.objects(); }
  Progress& progress() { return repo_.progress(); }
  Origin& origin() { return origin_; }
  [[nodiscard]] bool is_online() const { return origin_.is_online(); }
  [[nodiscard]] const std::string& fork() const { return fork_; }

  /// Another remote, by its name or its URL.
  Origin& other_remote(const std::string& remote);

private:
  Repository& repo_;
  Origin origin_;
  std::string fork_;
  std::map<std::string, Origin> others_;
};

}  // namespace backhaul::git
