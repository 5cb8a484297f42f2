#pragma once

#include "backlog/queue.hpp"
#include "ci/inputs.hpp"

namespace backhaul::ci {

/// Turns pull requests into requests, by their labels and the action's inputs.
class RequestReader {
public:
  RequestReader(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, const Inputs& inputs)
      : clone_(clone), policy_(policy), forge_(forge), inputs_(inputs) {}

  /// What a pull request asks for by being merged: nothing, if it is a backport itself.
  backlog::Request automatic(const PullRequest& pull);

  /// What a person asks for. With no `targets`, that is its labels, or else the only active release branch.
  backlog::Request explicit_request(const PullRequest& pull, Strings targets);

private:
  backlog::Request request_for(const PullRequest& pull, const std::vector<RequestedTarget>& asked);

  git::Clone& clone_;
  const policy::Policy& policy_;
  forge::Forge& forge_;
  const Inputs& inputs_;
};

}  // namespace backhaul::ci
