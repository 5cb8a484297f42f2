#pragma once

#include "ci/event.hpp"
#include "pipeline/session.hpp"

namespace backhaul::bot {

/// The pull requests that a push landed on its branch. Absent if it has too many commits to ask about.
/// A single one gets a head start towards `named`.
std::optional<std::vector<PullRequest>> pulls_of_push(pipeline::Session& session, const Event& event,
                                                      const Strings& named);

}  // namespace backhaul::bot
