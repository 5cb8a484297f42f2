#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// Publishes the jobs of a queue, and tells their sources.
///
/// Every push makes both ends go through all of the remote's branches, so one for each backport would make
/// a backlog take quadratic time. Jobs therefore wait here, and their branches go in one push. Batches
/// start at one request and double up to a limit, so that a run with little quota still opens something
/// and leaves few branches without a pull request.
class Outbox {
public:
  /// The jobs of one request, which share a comment.
  struct Turn {
    Jobs jobs;
    bool swept = false;
    std::set<size_t> due;  ///< Those that are prepared and not yet delivered.
  };

  Outbox(Session& session, const Options& options) : session_(session), options_(options) {}

  /// Runs a stage for a job, unless GitHub has given out.
  void work_on(Job& job, const std::function<void()>& stage);
  /// Whether GitHub has stopped answering, or its quota is used up.
  [[nodiscard]] bool is_cut_off() const { return cut_off_; }

  [[nodiscard]] bool holds_branch(const std::string& branch) const;
  void add(Turn turn);
  void send();
  /// The jobs that have left, in their order.
  Jobs& sent() { return sent_; }

private:
  void push_new_branches();

  Session& session_;
  const Options& options_;
  std::vector<Turn> waiting_;
  size_t batch_size_ = 1;
  Jobs sent_;
  int failures_ = 0;
  bool cut_off_ = false;
};

}  // namespace backhaul::pipeline
