#pragma once

#include <optional>

#include "git/oid.hpp"
#include "model/pull_request.hpp"
#include "util/environment.hpp"
#include "util/text.hpp"

namespace backhaul::ci {

struct PushedCommit {
  git::Oid id;
  std::string subject;
};

/// What the bot needs of a GitHub Actions event. Pull requests are read from GitHub again: the payload is
/// a snapshot, and a rerun gets the same one days later.
struct Event {
  std::string name;
  std::string action;
  std::string default_branch;
  std::optional<long> pr;
  PullRequest snapshot;  ///< Good only for guessing what to fetch.

  std::string label;  ///< The one that was just added.

  std::string comment;
  std::string commenter;
  bool by_bot = false;

  std::string branch;              ///< That was pushed to. Empty for a tag or a deletion.
  std::optional<git::Oid> before;  ///< Absent if the branch is new or was forced.
  git::Oid after;
  std::vector<PushedCommit> commits;  ///< Oldest first. GitHub may cut the list short.

  std::map<std::string, std::string> inputs;  ///< Of a dispatch.
};

/// From GITHUB_EVENT_NAME and GITHUB_EVENT_PATH. Throws a usage error if there is none or it is malformed.
Event read_event(const Environment& environment);

/// The branches after each `/backport` that opens a line of a comment, outside code blocks and HTML
/// comments. Absent if there is no such line.
std::optional<Strings> parse_command(std::string_view comment);

/// The words between spaces, line ends and commas.
Strings words_of(std::string_view text);

}  // namespace backhaul::ci
