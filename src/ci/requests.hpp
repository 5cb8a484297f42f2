#pragma once

#include "ci/inputs.hpp"
#include "pipeline/queue.hpp"

namespace backhaul::bot {

/// Turns pull requests into requests, by their labels and the action's inputs.
class RequestReader {
public:
  RequestReader(pipeline::Session& session, const Inputs& inputs) : session_(session), inputs_(inputs) {}

  /// Reads pull requests, then the policy, and lays the inputs over it. `targets` are those that were named.
  std::vector<PullRequest> read(const std::vector<long>& numbers, Strings targets);

  /// What a pull request asks for by being merged: nothing, if it is a backport itself.
  pipeline::Request automatic(const PullRequest& pull);
  /// What a person asks for. With no `targets`, that is its labels, or else the only active release branch.
  pipeline::Request explicit_request(const PullRequest& pull, Strings targets);

private:
  pipeline::Request request_for(const PullRequest& pull, const std::vector<pipeline::Wish>& wishes);

  pipeline::Session& session_;
  const Inputs& inputs_;
};

}  // namespace backhaul::bot
