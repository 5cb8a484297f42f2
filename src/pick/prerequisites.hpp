#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

struct Prerequisites {
  /// Oldest first. Picking them and then the change was tried and conflicts nowhere; without any one of
  /// them it does, unless the search gave up while checking that.
  git::Oids commits;
  std::string why_none;  ///< Why the search gave up, if it did.
};

/// Looks for the earlier commits on the source that `wanted`, which conflicts, depends on. It stops
/// within ten seconds of having the history.
Prerequisites find_prerequisites(const Context& context, const git::Oids& wanted);

}  // namespace backhaul::pick
