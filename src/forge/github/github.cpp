#include "forge/github/github.hpp"

#include <fmt/format.h>

#include "http/json.hpp"
#include "util/interrupt.hpp"

namespace backhaul::forge {

using http::dump;
using http::field;
using http::get_all;
using http::url_encode;

namespace {

std::string github_advice(const http::Response& refusal) {
  if (contains(refusal.body, "not permitted to create")) {
    return "Turn on 'Allow GitHub Actions to create and approve pull requests' in the repository's settings, "
           "or use an App token.";
  }
  if (refusal.status != 403) return "";
  const std::string needed = refusal.header("x-accepted-github-permissions");
  return fmt::format(
      "The token lacks a permission{}. A `pull_request` run from a fork gets a read-only token: run on "
      "`push` or `pull_request_target`.",
      needed.empty() ? "" : " (" + needed + ")");
}

}  // namespace

GitHub::GitHub(Site site, const Environment& environment, Progress& progress)
    : RestForge(std::move(site),
                {.name = "GitHub",
                 .dispatches_workflows = true,
                 .marks_latest_release = true,
                 .signs_commits = true},
                // Later versions of the API drop `merge_commit_sha`.
                {.headers = {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28"},
                 .page_size = "per_page=100",
                 .writes_per_minute = http::Pacer::github_writes_per_minute,
                 .advise = github_advice},
                environment, progress) {
  const std::string& api = this->site().api;
  graphql_url_ =
      lookup(environment, "GITHUB_GRAPHQL_URL")
          .value_or((this->site().is_enterprise_server() ? api.substr(0, api.rfind('/')) : api) + "/graphql");
}

bool GitHub::is_by_insider(const Json& json) {
  return has(Strings{"OWNER", "MEMBER", "COLLABORATOR"}, field(json, "/author_association"));
}

PullRequest GitHub::read_pull(const Json& json) {
  PullRequest pull = parse_pull(json);
  pull.by_insider = is_by_insider(json);
  if (const std::string trunk = field(json, "/stack/base/ref"); !trunk.empty()) {
    pull.stack_position = field(json, "/stack/position", 1L);
    if (pull.merged) pull.base = trunk;
  }
  return pull;
}

std::vector<PullRequest> GitHub::ask_for_pulls(const PullQuery& query) {
  std::string path = "pulls?state=" + query_state(query.state);
  if (query.recent_only) path += "&sort=updated&direction=desc";
  if (!query.base.empty()) path += "&base=" + url_encode(query.base);
  if (!query.head.empty()) path += "&head=" + url_encode(owner_of(query.head_repository) + ":" + query.head);
  return get_all(
      client(), path, [&](const Json& json) { return read_pull(json); }, "",
      query.recent_only ? 1 : SIZE_MAX);
}

std::optional<PullRequest> GitHub::pull_that_landed(const std::string& commit) {
  const auto read = [&](const Json& json) { return read_pull(json); };
  for (auto& pull : get_all(client(), fmt::format("commits/{}/pulls", commit), read)) {
    if (pull.merge_commit == commit) return std::move(pull);
  }
  return std::nullopt;
}

std::optional<std::vector<PullFile>> GitHub::ask_for_files(long number) {
  const auto parse = [](const Json& json) {
    PullFile file{json.at("filename").get<std::string>(), field(json, "/previous_filename"),
                  field(json, "/sha"), field(json, "/status") == "removed"};
    if (std::string patch = field(json, "/patch"); !patch.empty()) file.patch = std::move(patch);
    return file;
  };
  try {
    auto files = get_all(client(), fmt::format("pulls/{}/files", number), parse);
    if (files.size() < max_listed_files) return files;
  } catch (const Refusal& refusal) {
    // The diff is too large, or takes GitHub too long to make.
    if (refusal.status() != 422 && refusal.status() != 406) throw;
  }
  return std::nullopt;
}

std::vector<PullCommit> GitHub::ask_for_commits(long number) {
  return get_all(client(), fmt::format("pulls/{}/commits", number), parse_commit);
}

void GitHub::delete_label(const std::string& name) {
  client().remove("labels/" + http::url_encode(name));
}

OpenedPull GitHub::open_pull(const NewPull& wanted) {
  Json body{{"title", wanted.title},
            {"body", wanted.body},
            {"base", wanted.base},
            {"head", wanted.head},
            {"draft", wanted.draft}};
  if (!equal_ignoring_case(wanted.head_repository, site().repository)) {
    body["head"] = owner_of(wanted.head_repository) + ":" + wanted.head;
    body["head_repo"] = wanted.head_repository;
    // It is true if it is left out, and only the fork's owner may grant that.
    body["maintainer_can_modify"] =
        equal_ignoring_case(current_user().value_or(""), owner_of(wanted.head_repository));
  }
  for (int attempt = 1;; ++attempt) {
    try {
      OpenedPull opened = create_pull(wanted, body);
      if (opened.created && opened.pull.author == "github-actions[bot]") {
        opened.warnings.emplace_back(
            "it was opened with GITHUB_TOKEN, so its CI does not start until someone approves it; an App "
            "token avoids that");
      }
      return opened;
    } catch (const Refusal& refusal) {
      if (contains(refusal.what(), "Draft pull requests are not supported")) throw DraftsUnsupported(refusal);
      // GitHub can call a branch invalid for a moment after it was pushed.
      if (attempt == 3 || !contains(refusal.what(), R"("field":"head")")) throw;
      pause_for(std::chrono::milliseconds(500 * attempt));
    }
  }
}

void GitHub::graphql(const std::string& query, const Json& variables) {
  const auto read = [](const Json& answer) {
    if (answer.contains("errors"))
      throw Refusal(200, "GitHub refused: " + http::complaint(dump(answer)), "Do it on GitHub.");
    static_cast<void>(answer.at("data"));
  };
  client().send({"POST", graphql_url_, dump({{"query", query}, {"variables", variables}}), read});
}

void GitHub::mutate_pull(const PullRequest& pull, std::string_view mutation) {
  graphql(fmt::format("mutation($pullRequestId: ID!) {{ {}(input: {{pullRequestId: $pullRequestId}}) "
                      "{{ clientMutationId }} }}",
                      mutation),
          {{"pullRequestId", pull.node_id}});
}

void GitHub::set_draft(const PullRequest& pull, bool draft) {
  mutate_pull(pull, draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview");
}

void GitHub::enable_auto_merge(const PullRequest& pull, policy::AutoMerge method, const std::string& head) {
  const std::map<std::string, std::string> spelling{
      {"merge", "MERGE"}, {"squash", "SQUASH"}, {"rebase", "REBASE"}};
  graphql(
      "mutation($pullRequestId: ID!, $mergeMethod: PullRequestMergeMethod!, $expectedHeadOid: GitObjectID!) {"
      " enablePullRequestAutoMerge(input: {pullRequestId: $pullRequestId, mergeMethod: $mergeMethod,"
      " expectedHeadOid: $expectedHeadOid}) { clientMutationId } }",
      {{"pullRequestId", pull.node_id},
       {"mergeMethod", spelling.at(policy::auto_merge_name(method))},
       {"expectedHeadOid", head}});
}

void GitHub::disable_auto_merge(const PullRequest& pull) {
  mutate_pull(pull, "disablePullRequestAutoMerge");
}

bool GitHub::may_write(const std::string& login) {
  return has(Strings{"admin", "maintain", "write"}, permission_of(login));
}

std::optional<std::string> GitHub::find_commit(const std::string& abbreviation) {
  try {
    return find_one(client(), "commits/" + abbreviation, http::text_at("sha"));
  } catch (const Refusal& refusal) {
    if (refusal.status() != 422) throw;
    return std::nullopt;
  }
}

bool GitHub::ask_about_signatures(const std::string& branch) {
  return has(get_all(client(), "rules/branches/" + url_encode(branch), http::text_at("type")),
             "required_signatures");
}

bool GitHub::has_label(const std::string& name) {
  return client().find("labels/" + url_encode(name), [](const Json&) {});
}

std::string GitHub::milestone_filter(long id, const std::string& /*title*/) const {
  return fmt::format("milestone={}", id);
}

}  // namespace backhaul::forge
