#pragma once

#include <map>
#include <set>

#include "git/oid.hpp"
#include "http/errors.hpp"
#include "model/pull_request.hpp"

namespace backhaul::forge {

using http::Refusal;

/// The repository cannot have draft pull requests.
class DraftsUnsupported : public Refusal {
public:
  explicit DraftsUnsupported(const Refusal& cause) : Refusal(cause) {}
};

/// What a forge can do, and its limits. Callers say what is missing; they never pretend.
struct Capabilities {
  std::string name;  ///< As people call it: `GitHub`.
  bool dispatches_workflows = false;
  bool marks_latest_release = false;
  bool signs_commits = false;              ///< For the token of an App or of a workflow run.
  bool lets_readers_start_a_push = false;  ///< So that a dry run does not show whether git may push.
  bool shows_branch_of_release = false;    ///< With the commits that it has gained since.
  bool publishes_draft_on_push = false;    ///< When the tag of a draft release is pushed.
  bool merges_while_checks_run = false;    ///< If the branch does not require them.
  bool reads_only_github_folder = false;   ///< For workflows.
  size_t max_body = 65536;                 ///< The characters of a description or a comment.
  size_t max_notes = 125000;               ///< The characters of a release's notes.
};

/// Which pull requests to list. Empty texts match anything.
struct PullQuery {
  enum class State { open, closed, any };

  State state = State::open;
  std::string base;
  std::string head;
  std::string head_repository;  ///< OWNER/NAME. It goes with `head`.
  bool recent_only = false;     ///< Just one page, of those that were updated last.
  std::string base_if_closed;   ///< Closed ones into other branches may be left out, if that is quicker.
};

/// The little that a search by label or milestone tells of a pull request.
struct ListedPull {
  long number = 0;
  bool open = false;
  int64_t merged_at = 0;  ///< In seconds; 0 unless it is merged.
  long comments = 0;
  std::string title;
  int64_t opened_at = 0;  ///< In seconds.
};

struct Milestone {
  long id = 0;  ///< What requests call it.
  std::string title;
};

struct NewPull {
  std::string title;
  std::string body;
  std::string base;
  std::string head;
  std::string head_repository;
  bool draft = false;
};

struct OpenedPull {
  PullRequest pull;      ///< As the forge says it is, which need not be what was asked for.
  bool created = false;  ///< False if another run had opened it.
  Strings warnings;      ///< What the forge will not do for it, such as start CI.
};

struct Metadata {
  Strings labels;
  Strings assignees;
  Strings reviewers;
  Strings team_reviewers;
  std::optional<long> milestone;

  [[nodiscard]] bool empty() const {
    return labels.empty() && assignees.empty() && reviewers.empty() && team_reviewers.empty() && !milestone;
  }
};

struct Comment {
  long id = 0;
  std::string body;
  std::string author;
  bool by_bot = false;
  bool by_insider = false;
};

/// A check run, a commit status or a workflow run.
struct Check {
  enum class State { running, success, failure, cancelled, skipped, neutral, awaits_approval };

  long id = 0;
  std::string name;  ///< Of a workflow run, its title.
  State state = State::running;
  std::string conclusion;  ///< The forge's own word for how it ended, for people to read.
  std::string url;
  std::string commit;
  std::string service;  ///< What reports it: an App, or the first word of a status's name.

  /// Whether it is backhaul's own check, or the job of the workflow that `init` writes.
  [[nodiscard]] bool is_backhauls() const {
    const std::string start = lower(name.substr(0, name.find(" /")));
    return start == "backhaul" || start == "backport";
  }
};

/// What a forge made of the request to merge a pull request once nothing is outstanding.
enum class AutoMergeAnswer {
  accepted,
  mergeable,  ///< It waits only for what the branch requires, and nothing of that is outstanding.
  unstable,   ///< The same, but a check that the branch does not require has not passed.
};

enum class Merged { directly, by_queue };

struct NewCheck {
  std::string name;
  std::string commit;
  Check::State state = Check::State::success;  ///< success, neutral or failure.
  std::string title;
  std::string summary;  ///< In Markdown.
};

struct Dispatch {
  std::string workflow;
  std::string branch;
  std::map<std::string, std::string> inputs;
};

struct CommitToSign {
  std::string repository;  ///< OWNER/NAME. It has `parents` already.
  git::Oids parents;
  git::Oid parent_tree;  ///< The first one's.
  git::Oid tree;
  std::string message;
  std::set<git::Oid> known_blobs;  ///< That the repository probably has.
};

struct SignedCommit {
  git::Oid id;
  bool verified = false;
};

struct Release {
  long id = 0;
  std::string tag;
  std::string url;
  bool draft = false;
};

struct NewRelease {
  std::string tag;  ///< It must exist: a forge would put a missing one on the default branch.
  std::string name;
  std::string notes;
  bool draft = true;
  bool pre_release = false;
  bool latest = false;
  std::string branch;        ///< That was released.
  bool has_new_tag = false;  ///< This run has pushed it.
};

/// What the token is and what the repository allows, for `doctor`.
struct Access {
  std::optional<std::string> user;  ///< Absent for the token of an App or of a workflow run.
  std::optional<Strings> scopes;    ///< Absent if the forge does not list them.
  bool allows_auto_merge = true;
};

}  // namespace backhaul::forge
