#include "request/exclusions.hpp"

#include <algorithm>

#include "request/destination.hpp"
#include "request/policy_file.hpp"
#include "request/pulls.hpp"

namespace backhaul::request {

bool lists(const std::vector<policy::Exclusion>& exclusions, const std::string& change) {
  return std::any_of(exclusions.begin(), exclusions.end(),
                     [&](const auto& one) { return one.change == change; });
}

Exclusions proposed_by(git::Clone& clone, const policy::Policy& policy, const git::Oid& head) {
  git::Origin& origin = clone.origin();
  if (clone.is_online()) origin.fetch({head});
  const auto base = origin.connect({head, origin.fetch_branch(origin.default_branch())});
  const policy::Policy before = base ? policy_at(clone.objects(), *base) : policy;
  const policy::Policy after = policy_at(clone.objects(), head);
  Exclusions proposed;
  for (const auto& branch : after.branches) {
    for (const auto& one : branch.exclude) {
      if (!lists(before.branch(branch.name).exclude, one.change) &&
          !lists(policy.branch(branch.name).exclude, one.change))
        proposed[branch.name].push_back(one);
    }
  }
  return proposed;
}

std::vector<OpenExclusions> open_exclusions(git::Clone& clone, const policy::Policy& policy,
                                            forge::Forge& forge, const std::string& target) {
  std::vector<OpenExclusions> found;
  // A downstream repository has no say in the policy.
  if (!policy.downstream_repo.empty()) return found;
  const auto& branches = push_remote(clone, policy, &forge).branches();
  const auto first = branches.lower_bound(std::string(exclusions_branch));
  if (first == branches.end() || !first->first.starts_with(exclusions_branch)) return found;
  BackportPulls pulls(clone, policy, forge);
  for (const auto& pull : pulls.open(policy.target(clone.origin().default_branch()))) {
    if (pull.head.starts_with(exclusions_branch) && pulls.is_from_here(pull))
      found.push_back({pull, {.exclude = proposed_by(clone, policy, git::Oid(pull.head_commit))[target]}});
  }
  return found;
}

}  // namespace backhaul::request
