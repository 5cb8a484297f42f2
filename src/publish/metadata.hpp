#pragma once

#include "github/pulls.hpp"
#include "policy/policy.hpp"

namespace backhaul::publish {

struct Metadata {
  Strings labels;
  Strings assignees;
  Strings reviewers;
  Strings team_reviewers;
  std::optional<long> milestone;

  [[nodiscard]] bool empty() const {
    return labels.empty() && assignees.empty() && reviewers.empty() && team_reviewers.empty() && !milestone;
  }
};

/// What the policy adds to a pull request and copies from its sources.
Metadata gather_metadata(github::Client& client, const policy::Policy& policy,
                         const std::vector<PullRequest>& sources);

/// Adds `metadata` to a pull request and, unless a failure may pass with time, sets its body to
/// `body_when_done`. Every failure is returned as a warning.
Strings apply_metadata(github::Client& client, const PullRequest& pull, Metadata metadata,
                       const std::string& body_when_done);

}  // namespace backhaul::publish
