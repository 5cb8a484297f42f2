#include "git/clone.hpp"

#include "git/fetch.hpp"

namespace backhaul::git {

Clone::Clone(Repository& repo, std::string remote, Origin::Reach reach, std::string fork)
    : repo_(repo), origin_(repo, std::move(remote), reach), fork_(std::move(fork)) {
  recover_from_killed_fetch(repo);
}

Origin& Clone::other_remote(const std::string& remote) {
  return others_.try_emplace(remote, repo_, remote, Origin::Reach::online).first->second;
}

}  // namespace backhaul::git
