#pragma once

#include <map>

#include "forge/site.hpp"
#include "git/oid.hpp"
#include "model/pull_request.hpp"

namespace backhaul::forge {

struct PushedCommit {
  git::Oid id;
  std::string message;
};

/// What the bot needs of an event, in GitHub's words. Pull requests are read from the forge again: the
/// payload is a snapshot, and a rerun gets the same one days later.
struct Event {
  std::string name;
  std::string action;
  std::string default_branch;
  std::optional<long> pr;
  PullRequest snapshot;  ///< Good only for guessing what to fetch.

  std::string label;  ///< The one that was just added. Empty if the forge does not say.

  std::string comment;
  std::string commenter;
  bool by_bot = false;
  bool sender_may_push = false;  ///< Only Gitea says.

  std::string branch;              ///< That was pushed to. Empty for a tag or a deletion.
  std::optional<git::Oid> before;  ///< Absent if the branch is new or was forced.
  git::Oid after;
  std::vector<PushedCommit> commits;  ///< Oldest first. The forge may cut the list short.

  std::map<std::string, std::string> inputs;  ///< Of a dispatch.
};

/// Throws a usage error, which says only what is wrong with `payload`, if it is not an event of that name.
Event parse_event(Kind kind, std::string name, const std::string& payload);

}  // namespace backhaul::forge
