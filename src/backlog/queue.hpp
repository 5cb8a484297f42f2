#pragma once

#include "backport/pipeline.hpp"

namespace backhaul::backlog {

/// Unattended backports: one for each pull request and target, in the order that they landed.

struct Request {
  PullRequest pull;
  std::vector<RequestedTarget> targets;
  /// Gives the commits to pick. If empty, they are those that the pull request landed.
  std::function<Change()> read;
  /// Found by `pick --pending`, with nobody waiting for an answer: a target that has it is no news.
  bool from_backlog = false;
};

/// A pull request that `pick --pending` found in a list, and has not read.
struct PendingPull {
  long number = 0;
  int64_t merged_at = 0;
  std::vector<RequestedTarget> targets;
};

struct Queue {
  std::vector<PullRequest> outdated;  ///< Open backports of ours to rebuild. They go first.
  std::vector<Request> requests;
  /// Read a part at a time, oldest first: reading all of it could take the whole quota, on every run.
  std::vector<PendingPull> backlog;
  Strings stale_roll_ups;  ///< The targets whose open roll-up has a change that was excluded since.
};

/// Is given each result of a long run as soon as it is known.
using ShowResult = std::function<void(const Result&)>;

/// A pull request as a change, before its commits have been read.
Change unread_change(const PullRequest& pull);

/// Serves a queue, or hands it off; the pipeline's options should say `queued`. Each source hears of its
/// outcome before the next one's pull request is opened. The run stops when the forge stops answering, and
/// the same request later carries on from there.
Results run_queue(
    git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, backport::Pipeline& pipeline,
    Queue queue, const ShowResult& show = [](const Result&) {});

}  // namespace backhaul::backlog
