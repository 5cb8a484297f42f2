#pragma once

#include "pipeline/plan.hpp"

/// Unattended backports: one for each pull request and target, in the order that they landed.
namespace backhaul::pipeline {

struct Wish {
  std::string target;
  Asked asked;
};

struct Request {
  PullRequest pull;
  std::vector<Wish> wishes;
  /// Gives the commits to pick. If empty, they are those that the pull request landed.
  std::function<Change()> read;
  /// Found by a sweep, with nobody waiting for an answer: a target that has it is no news.
  bool swept = false;
};

/// A pull request that a sweep found in a list, and has not read.
struct Owed {
  long number = 0;
  int64_t merged_at = 0;
  std::vector<Wish> wishes;
};

struct Queue {
  std::vector<PullRequest> outdated;  ///< Open backports of ours to rebuild. They go first.
  std::vector<Request> requests;
  /// Read a part at a time, oldest first: reading all of it could take the whole quota, on every run.
  std::vector<Owed> backlog;
};

/// What a pull request's labels ask for.
std::vector<Wish> labelled_wishes(Session& session, const PullRequest& pull);

/// A job for a pull request whose commits have not been read, ended as `status`.
Job ended_job(const PullRequest& pull, const std::string& target, Status status, const std::string& warning);

/// Serves a queue, or hands it off. Each source hears of its outcome before the next one's pull request is
/// opened, and the run stops when GitHub gives out, so that the same request later carries on from there.
Results run_queue(Session& session, Options options, Queue queue);

}  // namespace backhaul::pipeline
