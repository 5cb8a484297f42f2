#pragma once

#include "bot/event.hpp"
#include "pipeline/session.hpp"

namespace backhaul::bot {

/// The pull requests that a push landed on its branch. Absent if it has too many commits to ask about.
std::optional<std::vector<github::PullRequest>> pulls_of_push(pipeline::Session& session, const Event& event);

}  // namespace backhaul::bot
