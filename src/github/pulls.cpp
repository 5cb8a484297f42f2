#include "github/pulls.hpp"

#include <fmt/format.h>

#include "github/reading.hpp"
#include "util/interrupt.hpp"

namespace backhaul::github {
namespace {

void mutate_pull(Client& client, const PullRequest& pull, std::string_view mutation) {
  client.graphql(fmt::format("mutation($pullRequestId: ID!) {{ {}(input: {{pullRequestId: $pullRequestId}}) "
                             "{{ clientMutationId }} }}",
                             mutation),
                 {{"pullRequestId", pull.node_id}});
}

}  // namespace

bool is_insider(const Json& json) {
  return has(Strings{"OWNER", "MEMBER", "COLLABORATOR"}, field(json, "/author_association"));
}

PullRequest parse_pull(const Json& json) {
  PullRequest pull{.number = json.at("number").get<long>(),
                   .node_id = field(json, "/node_id"),
                   .url = field(json, "/html_url"),
                   .title = json.at("title").get<std::string>(),
                   .body = field(json, "/body"),
                   .author = field(json, "/user/login"),
                   .by_insider = is_insider(json),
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
  if (const long milestone = field(json, "/milestone/number", 0L)) pull.milestone = milestone;
  return pull;
}

PullRequest get_pull(Client& client, long number) {
  try {
    return get_one(client, fmt::format("pulls/{}", number), parse_pull);
  } catch (const Refusal& refusal) {
    if (refusal.status() != 404) throw;
    throw Error(ErrorKind::usage,
                fmt::format("found no pull request #{} in {}", number, client.site().repository),
                refusal.hint());
  }
}

std::vector<PullRequest> list_pulls(Client& client, const std::string& query, size_t limit) {
  return get_all(client, "pulls?" + query, parse_pull, "", limit);
}

std::optional<PullRequest> pull_that_landed(Client& client, const std::string& commit) {
  for (auto& pull : get_all(client, fmt::format("commits/{}/pulls", commit), parse_pull)) {
    if (pull.merge_commit == commit) return std::move(pull);
  }
  return std::nullopt;
}

std::optional<std::string> find_commit(Client& client, const std::string& abbreviation) {
  try {
    return get_one(client, "commits/" + abbreviation,
                   [](const Json& json) { return json.at("sha").get<std::string>(); });
  } catch (const Refusal& refusal) {
    if (refusal.status() != 404 && refusal.status() != 422) throw;
    return std::nullopt;
  }
}

std::vector<PullFile> list_files(Client& client, long number) {
  return get_all(client, fmt::format("pulls/{}/files", number), [](const Json& json) {
    PullFile file{json.at("filename").get<std::string>(), field(json, "/previous_filename"),
                  field(json, "/sha"), field(json, "/status") == "removed"};
    if (std::string patch = field(json, "/patch"); !patch.empty()) file.patch = std::move(patch);
    return file;
  });
}

std::vector<PullCommit> list_commits(Client& client, long number) {
  return get_all(client, fmt::format("pulls/{}/commits", number), [](const Json& json) {
    return PullCommit{json.at("sha").get<std::string>(), field(json, "/commit/message"),
                      parse_time(field(json, "/commit/author/date"))};
  });
}

Strings list_past_reviewers(Client& client, long number) {
  return get_all(client, fmt::format("pulls/{}/reviews", number),
                 [](const Json& json) { return field(json, "/user/login"); });
}

Opened open_pull(Client& client, const NewPull& wanted) {
  const std::string head =
      wanted.head_repository.substr(0, wanted.head_repository.find('/')) + ":" + wanted.head;
  Json body{{"title", wanted.title},
            {"body", wanted.body},
            {"base", wanted.base},
            {"head", wanted.head},
            {"draft", wanted.draft}};
  if (!equal_ignoring_case(wanted.head_repository, client.site().repository)) {
    body["head"] = head;
    body["head_repo"] = wanted.head_repository;
  }
  PullRequest pull;
  const auto exists = [&] {
    auto found = list_pulls(
        client, fmt::format("state=open&base={}&head={}", url_encode(wanted.base), url_encode(head)));
    std::erase_if(found, [&](const PullRequest& other) { return other.head != wanted.head; });
    if (!found.empty()) pull = found[0];
    return !found.empty();
  };
  for (int attempt = 1;; ++attempt) {
    try {
      client.send(
          {"POST", "pulls", dump(body), [&](const Json& answer) { pull = parse_pull(answer); }, exists});
      return {pull, true};
    } catch (const Refusal& refusal) {
      if (refusal.status() != 422) throw;
      if (exists()) return {pull, false};
      // GitHub can call a branch invalid for a moment after it was pushed.
      if (attempt == 3 || !contains(refusal.what(), R"("field":"head")")) throw;
      pause_for(std::chrono::milliseconds(500 * attempt));
    }
  }
}

void set_body(Client& client, long number, const std::string& body) {
  client.send({"PATCH", fmt::format("pulls/{}", number), dump({{"body", body}})});
}

void set_title(Client& client, long number, const std::string& title) {
  client.send({"PATCH", fmt::format("pulls/{}", number), dump({{"title", title}})});
}

void add_labels(Client& client, long number, const Strings& labels) {
  client.send({"POST", fmt::format("issues/{}/labels", number), dump({{"labels", labels}})});
}

void mark_ready(Client& client, const PullRequest& pull) {
  mutate_pull(client, pull, "markPullRequestReadyForReview");
}

void mark_draft(Client& client, const PullRequest& pull) {
  mutate_pull(client, pull, "convertPullRequestToDraft");
}

void enable_auto_merge(Client& client, const PullRequest& pull, const std::string& method,
                       const std::string& head) {
  const std::map<std::string, std::string> spelling{
      {"merge", "MERGE"}, {"squash", "SQUASH"}, {"rebase", "REBASE"}};
  client.graphql(
      "mutation($pullRequestId: ID!, $mergeMethod: PullRequestMergeMethod!, $expectedHeadOid: GitObjectID!) {"
      " enablePullRequestAutoMerge(input: {pullRequestId: $pullRequestId, mergeMethod: $mergeMethod,"
      " expectedHeadOid: $expectedHeadOid}) { clientMutationId } }",
      {{"pullRequestId", pull.node_id}, {"mergeMethod", spelling.at(method)}, {"expectedHeadOid", head}});
}

void disable_auto_merge(Client& client, const PullRequest& pull) {
  mutate_pull(client, pull, "disablePullRequestAutoMerge");
}

}  // namespace backhaul::github
