#pragma once

#include "ci/event.hpp"
#include "forge/forge.hpp"
#include "git/clone.hpp"

namespace backhaul::ci {

/// The pull requests that a push landed on its branch. Absent if it has too many commits to ask about.
std::optional<std::vector<PullRequest>> pulls_of_push(git::Clone& clone, forge::Forge& forge,
                                                      const Event& event);

}  // namespace backhaul::ci
