#pragma once

#include "backlog/queue.hpp"

namespace backhaul::backlog {

/// `backhaul pick --pending --roll-up`: one pull request for each target, with all of the queue's backlog
/// that applies and passes there, in landing order. An open roll-up that nobody has touched grows. Each
/// change that is left out gets a result of its own, which says why.
Results run_roll_up(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                    backport::Pipeline& pipeline, const Queue& queue, const ShowResult& show);

}  // namespace backhaul::backlog
