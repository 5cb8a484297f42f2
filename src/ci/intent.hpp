#pragma once

#include "ci/event.hpp"
#include "ci/inputs.hpp"
#include "pipeline/queue.hpp"

namespace backhaul::bot {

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
  std::vector<pipeline::Request> requests;
  Strings targets;
};

/// Also lays the inputs over the policy, unless there is nothing to do.
Intent read_intent(pipeline::Session& session, const Event& event, const Inputs& inputs);

}  // namespace backhaul::bot
