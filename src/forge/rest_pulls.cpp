#include <fmt/format.h>

#include "forge/rest.hpp"
#include "http/json.hpp"

namespace backhaul::forge {

using http::dump;
using http::each;
using http::field;
using http::get_all;

long milestone_id(const Json& milestone) {
  return field(milestone, "/number", field(milestone, "/id", 0L));
}

PullRequest parse_pull(const Json& json) {
  PullRequest pull{.number = json.at("number").get<long>(),
                   .node_id = field(json, "/node_id"),
                   .url = field(json, "/html_url"),
                   .title = json.at("title").get<std::string>(),
                   .body = field(json, "/body"),
                   .author = field(json, "/user/login"),
                   .open = json.at("state") == "open",
                   .draft = field(json, "/draft", false),
                   .auto_merge = !field<Json>(json, "/auto_merge").is_null(),
                   .merged_at = field(json, "/merged_at"),
                   .base = json.at("base").at("ref").get<std::string>(),
                   .base_commit = field(json, "/base/sha"),
                   .head = field(json, "/head/ref"),
                   .head_commit = field(json, "/head/sha"),
                   .head_repository = field(json, "/head/repo/full_name"),
                   .commits = field(json, "/commits", 0L),
                   .labels = each(json, "labels", "name"),
                   .assignees = each(json, "assignees", "login"),
                   .reviewers = each(json, "requested_reviewers", "login"),
                   .team_reviewers = each(json, "requested_teams", "slug"),
                   .milestone_title = field(json, "/milestone/title")};
  pull.merged = field(json, "/merged", !pull.merged_at.empty());
  // Before the merge this field holds a throw-away test merge.
  if (pull.merged) pull.merge_commit = field(json, "/merge_commit_sha");
  if (json.contains("comments")) pull.comments = field(json, "/comments", 0L);
  if (const long milestone = milestone_id(field<Json>(json, "/milestone"))) pull.milestone = milestone;
  return pull;
}

PullCommit parse_commit(const Json& json) {
  return {json.at("sha").get<std::string>(), field(json, "/commit/message"),
          http::parse_time(field(json, "/commit/author/date"))};
}

std::optional<PullRequest> RestForge::find_pull(long number) {
  return find_one(client_, fmt::format("pulls/{}", number),
                  [&](const Json& json) { return read_pull(json); });
}

std::vector<ListedPull> RestForge::pulls_among_issues(const std::string& query,
                                                      const std::function<bool(const Json&)>& matches) {
  auto pulls = get_all(client_, "issues?state=all" + query, [&](const Json& json) {
    if (field<Json>(json, "/pull_request").is_null() || !matches(json)) return ListedPull{};
    return ListedPull{json.at("number").get<long>(), json.at("state") == "open",
                      http::parse_time(field(json, "/pull_request/merged_at")).value_or(0),
                      field(json, "/comments", 0L)};
  });
  std::erase_if(pulls, [](const ListedPull& pull) { return pull.number == 0; });
  return pulls;
}

std::vector<ListedPull> RestForge::pulls_with_label(const std::string& label) {
  // The server reads a comma as "and another label".
  return pulls_among_issues(contains(label, ",") ? "" : "&labels=" + http::url_encode(label),
                            [&](const Json& issue) { return has(each(issue, "labels", "name"), label); });
}

std::vector<ListedPull> RestForge::pulls_in_milestone(const std::string& title) {
  const auto milestones = get_all(client_, "milestones?state=all", [](const Json& json) {
    return std::pair(json.at("title").get<std::string>(), milestone_id(json));
  });
  Strings titles;
  for (const auto& [name, id] : milestones) {
    const auto is_in_it = [wanted = id](const Json& issue) {
      return milestone_id(field<Json>(issue, "/milestone")) == wanted;
    };
    if (equal_ignoring_case(name, title))
      return pulls_among_issues("&" + milestone_filter(id, name), is_in_it);
    titles.push_back(name);
  }
  const auto near = nearest(title, titles);
  throw Error(ErrorKind::usage, fmt::format("{} has no milestone '{}'", site().repository, title),
              near ? fmt::format("Did you mean '{}'?", *near)
                   : fmt::format("Give its title as {} shows it.", capabilities().name));
}

Strings RestForge::list_past_reviewers(long number) {
  return get_all(client_, fmt::format("pulls/{}/reviews", number),
                 [](const Json& json) { return field(json, "/user/login"); });
}

OpenedPull RestForge::create_pull(const NewPull& wanted, const Json& body) {
  PullRequest pull;
  const auto exists = [&] {
    const auto found =
        list_pulls({.base = wanted.base, .head = wanted.head, .head_repository = wanted.head_repository});
    if (!found.empty()) pull = found[0];
    return !found.empty();
  };
  try {
    client_.send(
        {"POST", "pulls", dump(body), [&](const Json& answer) { pull = read_pull(answer); }, exists});
    return {pull, true};
  } catch (const Refusal& refusal) {
    if ((refusal.status() != 422 && refusal.status() != 409) || !exists()) throw;
    return {pull, false};
  }
}

void RestForge::close_pull(const PullRequest& pull) {
  client_.send({"PATCH", fmt::format("pulls/{}", pull.number), dump({{"state", "closed"}})});
}

void RestForge::set_title(const PullRequest& pull, const std::string& title) {
  client_.send({"PATCH", fmt::format("pulls/{}", pull.number), dump({{"title", title}})});
}

void RestForge::set_body(const PullRequest& pull, const std::string& body) {
  client_.send({"PATCH", fmt::format("pulls/{}", pull.number), dump({{"body", body}})});
}

void RestForge::add_labels(const PullRequest& pull, const Strings& labels) {
  client_.send({"POST", fmt::format("issues/{}/labels", pull.number), dump({{"labels", labels}})});
}

}  // namespace backhaul::forge
