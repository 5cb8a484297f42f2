#pragma once

#include "backlog/queue.hpp"
#include "ci/event.hpp"
#include "ci/inputs.hpp"

namespace backhaul::ci {

/// What an event asks for. Finding that out writes nothing.
struct Intent {
  enum class Kind {
    nothing,
    backport,  ///< Serve `requests`; one that is not merged yet is queued.
    pending,   ///< Serve all that `targets`, or any branch, is owed.
    retry,     ///< The only one of `targets` has moved.
    check,     ///< Check the pull request of the only one of `requests`.
  };

  Kind kind = Kind::nothing;
  std::string reason;  ///< Why there is nothing to do.
  std::vector<backlog::Request> requests;
  Strings targets;
  Strings retired;             ///< The lines that the merged pull requests have retired.
  policy::Policy policy;       ///< With the action's inputs laid over it. Not read if there is nothing to do.
  bool was_pushed_to = false;  ///< The event is a push to the pull request that is to be checked.
};

/// `read_policy` is called as late as it can be, so that other reading overlaps with the fetch for it.
Intent read_intent(git::Clone& clone, forge::Forge& forge, const std::function<policy::Policy()>& read_policy,
                   const Event& event, const Inputs& inputs);

}  // namespace backhaul::ci
