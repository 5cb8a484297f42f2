#include <fmt/format.h>

#include "forge/gitea/gitea.hpp"
#include "http/json.hpp"
#include "util/interrupt.hpp"
#include "util/pattern.hpp"

namespace backhaul::forge {

using http::dump;
using http::field;
using http::get_all;
using http::url_encode;

namespace {

constexpr int max_merge_attempts = 40;
constexpr int max_timeline_pages = 100;

/// A pull request is a draft while its title starts with one of the server's prefixes. These are the
/// defaults.
std::string titled(const std::string& title, bool draft) {
  static const Pattern prefixes(R"((?i)^(?:(?:WIP:|\[WIP\])\s*)+)");
  return (draft ? "WIP: " : "") + prefixes.replace(title, "");
}

/// What is left out would take Gitea several git calls for each commit.
std::string commits_path(long number) {
  return fmt::format("pulls/{}/commits?stat=false&files=false&verification=false", number);
}

}  // namespace

PullRequest Gitea::read_pull(const Json& json) {
  PullRequest pull = parse_pull(json);
  pull.by_insider = is_by_insider(json);
  pull.team_reviewers = http::each(json, "requested_reviewers_teams", "name");
  // `base.sha` is the branch's tip of today, even after the merge.
  if (pull.merged) pull.base_commit = field(json, "/merge_base");
  // Once the branch is deleted, only `label` has its name.
  if (pull.head.starts_with("refs/pull/")) pull.head = field(json, "/head/label");
  return pull;
}

std::optional<PullRequest> Gitea::find_pull(long number) {
  auto pull = RestForge::find_pull(number);
  if (!pull) return pull;
  const auto read_head = [&](const Json& newest) {
    // `head.sha` follows the branch, even after the merge. If it was merged by hand, Gitea may list no
    // commits, and its merge base is then its head.
    if (pull->merged) pull->head_commit = newest.empty() ? pull->base_commit : field(newest.at(0), "/sha");
  };
  const http::Response answer = client().send({.path = commits_path(number) + "&limit=1", .read = read_head});
  pull->commits = parse_number(answer.header("x-total-count")).value_or(0);
  return pull;
}

/// Only the timeline tells, and it has no links between its pages.
bool Gitea::has_auto_merge(const PullRequest& pull) {
  bool scheduled = false;
  bool more = true;
  const auto read = [&](const Json& entries) {
    more = !entries.empty();
    for (const auto& entry : entries) {
      const std::string type = field(entry, "/type");
      if (type.ends_with("_scheduled_merge")) scheduled = type == "pull_scheduled_merge";
    }
  };
  for (int page = 1; more && page <= max_timeline_pages; ++page)
    client().send(
        {.path = fmt::format("issues/{}/timeline?limit=50&page={}", pull.number, page), .read = read});
  return scheduled;
}

std::vector<PullRequest> Gitea::ask_for_pulls(const PullQuery& query) {
  using State = PullQuery::State;
  // There is no filter by head, and a repository may have thousands of closed pull requests.
  if (query.state == State::any && query.base.empty() && !query.base_if_closed.empty()) {
    auto pulls = ask_for_pulls({.state = State::open});
    append(pulls, ask_for_pulls({.state = State::closed, .base = query.base_if_closed}));
    return pulls;
  }
  std::string path = "pulls?state=" + query_state(query.state);
  if (query.recent_only) path += "&sort=recentupdate";
  if (!query.base.empty()) path += "&base_branch=" + url_encode(query.base);
  return get_all(
      client(), path, [&](const Json& json) { return read_pull(json); }, "",
      query.recent_only ? 1 : SIZE_MAX);
}

std::optional<PullRequest> Gitea::pull_that_landed(const std::string& commit) {
  auto pull = find_one(client(), fmt::format("commits/{}/pull", commit),
                       [&](const Json& json) { return read_pull(json); });
  return pull && pull->merge_commit == commit ? pull : std::nullopt;
}

std::vector<PullCommit> Gitea::ask_for_commits(long number) {
  auto commits = get_all(client(), commits_path(number), parse_commit);
  std::reverse(commits.begin(), commits.end());
  return commits;
}

OpenedPull Gitea::open_pull(const NewPull& wanted) {
  const bool from_fork = !equal_ignoring_case(wanted.head_repository, site().repository);
  OpenedPull opened = create_pull(
      wanted, {{"title", titled(wanted.title, wanted.draft)},
               {"body", wanted.body},
               {"base", wanted.base},
               {"head", (from_fork ? owner_of(wanted.head_repository) + ":" : "") + wanted.head}});
  // Gitea accepts both of two requests that arrive together. The older pull request stays.
  const auto twins =
      list_pulls({.base = wanted.base, .head = wanted.head, .head_repository = wanted.head_repository});
  const auto oldest = std::min_element(twins.begin(), twins.end(),
                                       [](const auto& a, const auto& b) { return a.number < b.number; });
  if (oldest == twins.end() || oldest->number >= opened.pull.number) return opened;
  // Without its marker, nothing takes it for a backport that a person declined.
  const Json closing{{"state", "closed"},
                     {"title", "Opened twice"},
                     {"body", fmt::format("Duplicate of #{}.", oldest->number)}};
  if (opened.created) client().send({"PATCH", fmt::format("pulls/{}", opened.pull.number), dump(closing)});
  return {*oldest, false};
}

void Gitea::set_title(const PullRequest& pull, const std::string& title) {
  RestForge::set_title(pull, titled(title, pull.draft));
}

void Gitea::set_draft(const PullRequest& pull, bool draft) {
  const std::string path = fmt::format("pulls/{}", pull.number);
  const std::string title = titled(get_one(client(), path, http::text_at("title")), draft);
  client().send({"PATCH", path, dump({{"title", title}}), [&](const Json& answer) {
                   if (field(answer, "/draft", false) == draft) return;
                   throw Refusal(200, "this Gitea does not mark drafts with `WIP:`",
                                 "Edit the title yourself.");
                 }});
}

void Gitea::enable_auto_merge(const PullRequest& pull, policy::AutoMerge method, const std::string& head) {
  const std::string path = fmt::format("pulls/{}", pull.number);
  for (int attempt = 1;; ++attempt) {
    // Gitea ignores `head_commit_id` when it schedules a merge.
    const PullRequest now = get_one(client(), path, parse_pull);
    if (now.merged) return;
    if (now.head_commit != head)
      throw Refusal(409, fmt::format("someone has pushed to #{}", pull.number),
                    "Review it, and merge it yourself.");
    try {
      client().send({"POST", path + "/merge",
                     dump({{"Do", policy::auto_merge_name(method)}, {"merge_when_checks_succeed", true}})});
      return;
    } catch (const Refusal& refusal) {
      if (refusal.status() == 409 && has_auto_merge(pull)) return;
      // After each push it needs a moment to look for conflicts.
      if (attempt == max_merge_attempts || !contains(refusal.what(), "try again later")) throw;
      pause_for(std::chrono::milliseconds(500));
    }
  }
}

void Gitea::disable_auto_merge(const PullRequest& pull) {
  client().remove(fmt::format("pulls/{}/merge", pull.number));
}

}  // namespace backhaul::forge
