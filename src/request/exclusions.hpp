#pragma once

#include <map>
#include <string>
#include <vector>

#include "forge/forge.hpp"
#include "git/clone.hpp"

/// The exclusions that `backhaul exclude` has proposed, and that are not merged yet.
namespace backhaul::request {

/// By branch.
using Exclusions = std::map<std::string, std::vector<policy::Exclusion>>;

/// The names of their branches start with this.
inline constexpr std::string_view exclusions_branch = "backhaul-exclusions";

bool lists(const std::vector<policy::Exclusion>& exclusions, const std::string& change);

/// The exclusions that `head` adds, and that the default branch does not have yet.
Exclusions proposed_by(git::Clone& clone, const policy::Policy& policy, const git::Oid& head);

struct OpenExclusions {
  PullRequest pull;
  policy::Branch proposed;  ///< Only its `exclude`.
};

/// Those of each open pull request for one target. It asks the forge only if the remote has such a branch.
std::vector<OpenExclusions> open_exclusions(git::Clone& clone, const policy::Policy& policy,
                                            forge::Forge& forge, const std::string& target);

}  // namespace backhaul::request
