#pragma once

#include <variant>

#include "git/clone.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {

/// The plan stage. It reads the remote's branches and changes nothing.

/// `--to`, or else every active release branch of the policy. A usage error if there is none.
Strings chosen_targets(git::Origin& origin, const policy::Policy& policy, const Strings& named);

/// Throws a usage error unless one of `targets` exists.
void require_some_target(git::Origin& origin, const policy::Policy& policy, const Strings& targets);

/// A plan with its base pinned and nothing to do yet, or a stop if the branch takes no such request.
Plan plan_target(git::Origin& origin, const policy::Policy& policy, const RequestedTarget& target);

/// A plan to backport `changes`, which are in landing order.
Plan plan_backport(git::Origin& origin, const policy::Policy& policy, const RequestedTarget& target,
                   Changes changes);

/// A plan for each of `targets` or, if there are none, for each branch that the changes' labels ask for.
Backports plan_picks(git::Clone& clone, const policy::Policy& policy, const Strings& targets,
                     const Changes& changes);

/// `plan` with earlier changes that its sources need. Its branch keeps its name.
Plan with_prerequisites(git::Clone& clone, const policy::Policy& policy, Plan plan,
                        const Changes& prerequisites);

/// A change that backhaul makes itself, such as a version bump.
struct Proposal {
  std::string branch;
  std::string title;        ///< Also the subject of its commit.
  std::string description;  ///< In Markdown.
  git::Oid tree;            ///< The target's tree with the change made.
  bool regenerate_all = false;
  std::vector<Resolution> resolutions;
  Strings warnings;
  std::string explanation;  ///< The rest of its commit's message.
  Concerns concerns;
};

using ProposalOrStop = std::variant<Proposal, Stop>;

/// A plan for each target. `propose` is given the branch and its tip, and may stop that plan by throwing.
Backports plan_proposals(
    git::Clone& clone, const policy::Policy& policy, Operation operation, const Strings& targets,
    const std::function<ProposalOrStop(const policy::Branch&, const git::Oid&)>& propose);

}  // namespace backhaul::backport
