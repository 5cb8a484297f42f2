#pragma once

#include "backlog/queue.hpp"

namespace backhaul::backlog {

/// `backhaul pick --pending`: all that is labelled and still owed to `targets`, or to any branch. With
/// `refresh`, open backports that nobody has touched are rebuilt if their target has moved.
Queue plan_pending(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                   const Strings& targets, bool refresh);

/// After `target` has moved: its open backports that nobody has touched, to be rebuilt, and the changes
/// whose backports waited or conflicted.
Queue plan_retries(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                   const std::string& target);

}  // namespace backhaul::backlog
