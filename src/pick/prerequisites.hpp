#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

struct Prerequisites {
  /// Oldest first. Picking them and then the change was tried and conflicts nowhere; without any one of
  /// them it does.
  git::Oids commits;
  std::string why_none;  ///< If there are none, why the search gave up.
};

/// Looks for the earlier commits on the source that `wanted`, which conflicts, depends on. It stops
/// within ten seconds of having the history.
Prerequisites find_prerequisites(const Context& context, const git::Oids& wanted);

}  // namespace backhaul::pick
