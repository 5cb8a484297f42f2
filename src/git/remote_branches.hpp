#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

struct RemoteBranches {
  std::map<std::string, Oid> tips;
  std::string default_branch;
};

/// Lists a remote's branches and its default one, without its other refs, of which a forge has one or two for
/// every pull request. Nothing if that did not work, in which case `git ls-remote` is the way to ask.
std::optional<RemoteBranches> list_branches_alone(const Repository& repo, const std::string& remote);

}  // namespace backhaul::git
