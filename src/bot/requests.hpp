#pragma once

#include "bot/inputs.hpp"
#include "pipeline/queue.hpp"

namespace backhaul::bot {

/// Turns pull requests into requests, by their labels and the action's inputs.
class RequestReader {
public:
  RequestReader(pipeline::Session& session, const Inputs& inputs) : session_(session), inputs_(inputs) {}

  /// Reads the policy and lays the inputs over it. If that takes a fetch, the same one brings what the
  /// backport of `pulls` seems likely to need.
  void load_policy(const std::vector<github::PullRequest>& pulls);
  /// Reads pull requests, and then the policy.
  std::vector<github::PullRequest> read(const std::vector<long>& numbers);

  /// What a pull request asks for by being merged: nothing, if it is a backport itself.
  pipeline::Request automatic(const github::PullRequest& pull);
  /// What a person asks for. With no `targets`, that is its labels, or else the only active release branch.
  pipeline::Request explicit_request(const github::PullRequest& pull, Strings targets);

private:
  pipeline::Request request_for(const github::PullRequest& pull, const std::vector<pipeline::Wish>& wishes);

  pipeline::Session& session_;
  const Inputs& inputs_;
  std::optional<pick::Change> read_early_;
};

}  // namespace backhaul::bot
