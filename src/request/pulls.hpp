#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/backport.hpp"
#include "model/options.hpp"

namespace backhaul::request {

/// The pull requests into release branches, as far as they can be believed about what they backport.
class BackportPulls {
public:
  BackportPulls(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge);

  /// The open ones from this repository, from the policy's fork, or by the repository's own people.
  std::vector<PullRequest> open(const Target& target);

  /// Those, open or closed, that were made from a backport's branch. Closed ones into other branches than
  /// `target` may be missing.
  std::vector<PullRequest> from_branch(const std::string& branch, const Target& target);

  /// Whether a backport of a pull request to `target` was merged or closed.
  bool has_closed(const Target& target, long source);

  /// Whether it is from this repository, from the policy's fork, or by the repository's own people.
  [[nodiscard]] bool is_believed(const PullRequest& pull) const;

  /// Whether its branch is in the repository that backports are pushed to.
  [[nodiscard]] bool is_from_here(const PullRequest& pull) const;

  /// Whether backhaul made it from here and nobody has changed it, so that a rebuild loses no work.
  [[nodiscard]] bool can_rebuild(const PullRequest& pull) const {
    return is_from_here(pull) && is_untouched(pull);
  }

  struct Found {
    std::optional<PullRequest> pull;
    Strings warnings;  ///< About others that hold a part of the plan.
    /// Without `pull`, where to publish it: the given branch, unless another backport has that.
    std::string branch;
  };

  /// The open pull request that is the plan's own, if it is published from `branch`.
  Found find_open(const Plan& plan, const std::string& branch);

  /// Whether a run should replace the plan's own pull request, rather than leave it as it is.
  [[nodiscard]] bool should_rebuild(const PullRequest& pull, const Plan& plan, const Options& options) const;

private:
  [[nodiscard]] std::string name_by_commits(const Plan& plan) const;
  [[nodiscard]] bool grows(const Plan& plan, const PullRequest& pull) const;

  const policy::Policy& policy_;
  forge::Forge& forge_;
  std::string push_repository_;
};

}  // namespace backhaul::request
