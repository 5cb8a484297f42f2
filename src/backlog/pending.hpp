#pragma once

#include "backlog/queue.hpp"

namespace backhaul::backlog {

struct PendingOptions {
  bool refresh = false;  ///< Rebuild the open backports that nobody has touched, if their target has moved.
  /// Name the changes that are still owed although their backport was merged. That reads the history, so it
  /// is for a person at a terminal.
  bool names_merged = false;
};

/// `backhaul pick --pending`: all that is labelled and still owed to `targets`, or to any branch.
Queue plan_pending(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                   const Strings& targets, PendingOptions options);

/// After `target` has moved: its open backports that nobody has touched, to be rebuilt, and the changes
/// whose backports waited or conflicted.
Queue plan_retries(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                   const std::string& target);

}  // namespace backhaul::backlog
