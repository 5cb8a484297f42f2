#pragma once

#include "backlog/queue.hpp"

namespace backhaul::backlog {

/// Publishes the backports of a queue, and comments on their sources.
///
/// Every push makes both ends go through all of the remote's branches, so one for each backport would make
/// a backlog take quadratic time. Backports therefore wait here, and their branches go in one push. Batches
/// start at one request and double up to a limit, so that a run with little quota still opens something
/// and leaves few branches without a pull request.
class PushBatch {
public:
  /// The backports of one request, which share a comment.
  struct Group {
    Backports backports;
    bool from_backlog = false;
    std::set<size_t> due;  ///< Those that are prepared and not yet published.
  };

  PushBatch(backport::Pipeline& pipeline, const ShowResult& show) : pipeline_(pipeline), show_(show) {}

  /// Does work for a backport, unless the forge is cut off.
  void work_on(Backport& backport, const std::function<void()>& work);
  /// Whether the forge has stopped answering, or its quota is used up.
  [[nodiscard]] bool is_cut_off() const { return cut_off_; }

  [[nodiscard]] bool holds_branch(const std::string& branch) const;
  void add(Group group);
  void send();
  /// The backports that have left, in their order.
  Backports& sent() { return sent_; }

private:
  void push_new_branches();

  backport::Pipeline& pipeline_;
  const ShowResult& show_;
  std::vector<Group> waiting_;
  size_t batch_size_ = 1;
  Backports sent_;
  int failures_ = 0;
  bool cut_off_ = false;
};

}  // namespace backhaul::backlog
