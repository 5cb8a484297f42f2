#pragma once

#include <optional>

#include "forge/event.hpp"
#include "util/environment.hpp"

namespace backhaul::ci {

using forge::Event;
using forge::PushedCommit;

struct EventFile {
  std::string name;
  std::string path;
};

/// From GITHUB_EVENT_NAME and GITHUB_EVENT_PATH. Throws a usage error if there is none.
EventFile find_event(const Environment& environment);
/// Throws a usage error if it is malformed.
Event read_event(const EventFile& file, forge::Kind kind);

/// The branches after each `/backport` that opens a line of a comment, outside code blocks and HTML
/// comments. Absent if there is no such line.
std::optional<Strings> parse_command(std::string_view comment);

/// The words between spaces, line ends and commas.
Strings words_of(std::string_view text);

}  // namespace backhaul::ci
