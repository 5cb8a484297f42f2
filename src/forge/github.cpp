#include <fmt/format.h>

#include "forge/github_commits.hpp"
#include "forge/github_graphql.hpp"
#include "forge/rest.hpp"
#include "http/json.hpp"
#include "util/interrupt.hpp"

namespace backhaul::forge {
namespace {

using http::field;
using http::get_all;
using http::unless_refused;
using http::url_encode;

std::string github_advice(const http::Request& request, const http::Response& refusal) {
  if (contains(refusal.body, "not permitted to create")) {
    return "Turn on 'Allow GitHub Actions to create and approve pull requests' in the repository's settings, "
           "or use an App token.";
  }
  if (!refusal.header("x-github-sso").empty())
    return "The organisation uses single sign-on. Authorise the token for it, in the token's settings.";
  if (request.method != "GET" && request.path.starts_with("releases") && has({403L, 404L}, refusal.status)) {
    return "The token needs `contents: write`. If the released commit's workflow files differ from the "
           "default branch's, it also needs `workflows: write`, which GITHUB_TOKEN cannot have: use an App's "
           "token with that permission, or a classic personal token with the scope `workflow`.";
  }
  if (refusal.status != 403) return "";
  const bool is_fine_grained = contains(refusal.body, "by personal access token");
  if (is_fine_grained && contains(request.path, "/check-")) {
    return "A fine-grained personal token cannot read the checks of a private repository. Use a classic "
           "token with the scope `repo`, such as that of `gh auth login`, or an App's token or GITHUB_TOKEN "
           "with `checks: read`.";
  }
  const std::string needed = refusal.header("x-accepted-github-permissions");
  return fmt::format("The token lacks a permission{}. {}", needed.empty() ? "" : " (" + needed + ")",
                     is_fine_grained           ? "Grant it in the token's settings, for this repository."
                     : request.method == "GET" ? "Grant it under the job's `permissions`, or to the App."
                                               : "A `pull_request` run from a fork gets a read-only token: "
                                                 "run on `push` or `pull_request_target`.");
}

std::string graphql_url(const Site& site, const Environment& environment) {
  return lookup(environment, "GITHUB_GRAPHQL_URL")
      .value_or((site.is_enterprise_server() ? site.api.substr(0, site.api.rfind('/')) : site.api) +
                "/graphql");
}

Check parse_run(const Json& json) {
  const std::string conclusion = field(json, "/conclusion");
  return {json.at("id").get<long>(),
          field(json, "/display_title", field(json, "/name")),
          json.at("status") == "completed" ? state_of(conclusion) : Check::State::running,
          conclusion,
          field(json, "/html_url"),
          field(json, "/head_sha"),
          field(json, "/app/slug")};
}

std::vector<Check> newest_first(std::vector<Check> runs) {
  std::sort(runs.begin(), runs.end(), [](const Check& a, const Check& b) { return a.id > b.id; });
  return runs;
}

/// github.com, GitHub Enterprise Cloud and GitHub Enterprise Server.
class GitHub final : public RestForge {
public:
  GitHub(Site site, const Environment& environment, Progress& progress)
      : RestForge(std::move(site),
                  {.name = "GitHub",
                   .dispatches_workflows = true,
                   .marks_latest_release = true,
                   .signs_commits = true,
                   .reads_only_github_folder = true},
                  // Later versions of the API drop `merge_commit_sha`.
                  {.headers = {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28"},
                   .page_size = "per_page=100",
                   .writes_per_minute = http::Pacer::github_writes_per_minute,
                   .advise = github_advice},
                  environment, progress),
        graphql_(client(), graphql_url(this->site(), environment)) {}

private:
  bool is_by_insider(const Json& json) override {
    return has(Strings{"OWNER", "MEMBER", "COLLABORATOR"}, field(json, "/author_association"));
  }

  PullRequest read_pull(const Json& json) override {
    PullRequest pull = parse_pull(json);
    pull.by_insider = is_by_insider(json);
    if (const std::string trunk = field(json, "/stack/base/ref"); !trunk.empty()) {
      pull.stack_position = field(json, "/stack/position", 1L);
      if (pull.merged) pull.base = trunk;
    }
    return pull;
  }

  std::vector<PullRequest> ask_for_pulls(const PullQuery& query) override {
    std::string path = "pulls?state=" + query_state(query.state);
    if (query.recent_only) path += "&sort=updated&direction=desc";
    if (!query.base.empty()) path += "&base=" + url_encode(query.base);
    if (!query.head.empty())
      path += "&head=" + url_encode(owner_of(query.head_repository) + ":" + query.head);
    return get_all(
        client(), path, [&](const Json& json) { return read_pull(json); }, "",
        query.recent_only ? 1 : SIZE_MAX);
  }

  std::optional<PullRequest> pull_that_landed(const std::string& commit) override {
    const auto read = [&](const Json& json) { return read_pull(json); };
    for (auto& pull : get_all(client(), fmt::format("commits/{}/pulls", commit), read)) {
      if (pull.merge_commit == commit) return std::move(pull);
    }
    return std::nullopt;
  }

  std::optional<std::vector<PullFile>> ask_for_files(long number) override {
    const auto parse = [](const Json& json) {
      PullFile file{json.at("filename").get<std::string>(), field(json, "/previous_filename"),
                    field(json, "/sha"), field(json, "/status") == "removed"};
      if (std::string patch = field(json, "/patch"); !patch.empty()) file.patch = std::move(patch);
      return file;
    };
    // GitHub refuses a diff that is too large, or takes it too long to make.
    const auto files = unless_refused(
        {406, 422}, [&] { return get_all(client(), fmt::format("pulls/{}/files", number), parse); });
    return files && files->size() < max_listed_files ? files : std::nullopt;
  }

  std::vector<PullCommit> ask_for_commits(long number) override {
    return get_all(client(), fmt::format("pulls/{}/commits", number), parse_commit);
  }

  void delete_label(const std::string& name) override { client().remove("labels/" + url_encode(name)); }

  OpenedPull open_pull(const NewPull& wanted) override {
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
        if (contains(refusal.what(), "Draft pull requests are not supported"))
          throw DraftsUnsupported(refusal);
        // GitHub can call a branch invalid for a moment after it was pushed.
        if (attempt == 3 || !contains(refusal.what(), R"("field":"head")")) throw;
        pause_for(std::chrono::milliseconds(500 * attempt));
      }
    }
  }

  void set_draft(const PullRequest& pull, bool draft) override { graphql_.set_draft(pull, draft); }

  bool has_auto_merge(const PullRequest& pull) override { return pull.auto_merge || is_in_merge_queue(pull); }

  bool is_in_merge_queue(const PullRequest& pull) override {
    // GraphQL answers nobody who has no token.
    return pull.open && !pull.draft && !site().token.empty() && graphql_.is_queued(pull);
  }

  AutoMergeAnswer enable_auto_merge(const PullRequest& pull, policy::AutoMerge method,
                                    const std::string& head) override {
    return graphql_.enable_auto_merge(pull, method, head);
  }

  void disable_auto_merge(const PullRequest& pull) override {
    if (!is_in_merge_queue(pull)) return graphql_.disable_auto_merge(pull);
    graphql_.dequeue(pull);
    if (get_pull(pull.number).auto_merge) graphql_.disable_auto_merge(pull);
  }

  Merged merge_pull(const PullRequest& pull, policy::AutoMerge method, const std::string& head) override {
    if (graphql_.has_merge_queue(pull)) {
      graphql_.enqueue(pull, head);
      return Merged::by_queue;
    }
    client().send({.method = "PUT",
                   .path = fmt::format("pulls/{}/merge", pull.number),
                   .body = {{"merge_method", policy::auto_merge_name(method)}, {"sha", head}},
                   .read =
                       [](const Json& answer) {
                         if (!answer.at("merged").get<bool>())
                           throw Refusal(200, "GitHub did not merge it: " + field(answer, "/message"),
                                         "Merge it on GitHub.");
                       },
                   .took_effect = [&] { return was_merged(pull, head); }});
    return Merged::directly;
  }

  bool may_write(const std::string& login) override {
    return has(Strings{"admin", "maintain", "write"}, permission_of(login));
  }

  std::optional<std::string> find_commit(const std::string& abbreviation) override {
    return unless_refused({404, 422},
                          [&] { return get_one(client(), "commits/" + abbreviation, http::text_at("sha")); });
  }

  bool ask_about_signatures(const std::string& branch) override {
    return has(get_all(client(), "rules/branches/" + url_encode(branch), http::text_at("type")),
               "required_signatures");
  }

  ActionsSettings describe_actions() override { return read_github_actions(client(), site()); }

  bool has_label(const std::string& name) override {
    return find_one(client(), "labels/" + url_encode(name), [](const Json&) { return true; }).has_value();
  }

  std::string milestone_filter(long id, const std::string& /*title*/) const override {
    return fmt::format("milestone={}", id);
  }

  SignedCommit sign_commit(const git::Objects& objects, const CommitToSign& wanted) override {
    return make_github_commit(client(), objects, wanted);
  }

  std::vector<Check> list_checks(const std::string& commit) override {
    auto checks = newest_first(
        get_all(client(), fmt::format("commits/{}/check-runs", commit), parse_run, "check_runs"));
    append(checks, RestForge::list_checks(commit));
    return checks;
  }

  std::vector<Check> list_runs_without_checks(const std::string& commit) override {
    // Listing the runs themselves would take `actions: read`. Each has a suite.
    auto suites = get_all(
        client(), fmt::format("commits/{}/check-suites", commit),
        [](const Json& json) {
          Check suite = parse_run(json);
          suite.name = "a run of " + field(json, "/app/name", std::string("CI"));
          const bool has_checks = field(json, "/latest_check_runs_count", 0L) > 0;
          // Every App that may write checks gets a suite, which stays queued if the App makes none.
          const bool counts = suite.state == Check::State::running
                                  ? has_checks || suite.service == "github-actions"
                                  : !has_checks;
          return counts ? suite : Check{};
        },
        "check_suites");
    std::erase_if(suites, [](const Check& suite) { return suite.id == 0; });
    return suites;
  }

  void post_check(const NewCheck& check) override {
    const char* conclusion = check.state == Check::State::failure   ? "failure"
                             : check.state == Check::State::neutral ? "neutral"
                                                                    : "success";
    const Json output{{"title", truncate(check.title, 140)}, {"summary", truncate(check.summary, 65000)}};
    try {
      client().send({"POST",
                     "check-runs",
                     {{"name", check.name},
                      {"head_sha", check.commit},
                      {"status", "completed"},
                      {"conclusion", conclusion},
                      {"output", output}}});
    } catch (const Refusal&) {
      RestForge::post_check(check);  // Only Apps may make check runs.
    }
  }

  std::vector<Check> list_dispatched_runs(const Dispatch& dispatch) override {
    const std::string path = fmt::format("actions/workflows/{}/runs?event=workflow_dispatch&branch={}",
                                         url_encode(dispatch.workflow), url_encode(dispatch.branch));
    return newest_first(get_all(client(), path, parse_run, "workflow_runs", 1));
  }

  std::optional<long> dispatch_workflow(const Dispatch& dispatch,
                                        const std::function<bool()>& took_effect) override {
    Json body{{"ref", dispatch.branch}, {"inputs", dispatch.inputs}};
    if (!site().is_enterprise_server()) body["return_run_details"] = true;
    std::optional<long> id;
    const auto read = [&](const Json& answer) {
      if (!answer.is_null()) id = answer.at("workflow_run_id").get<long>();
    };
    client().send({"POST", fmt::format("actions/workflows/{}/dispatches", url_encode(dispatch.workflow)),
                   body, read, took_effect});
    return id;
  }

  Check get_workflow_run(long id) override {
    return get_one(client(), fmt::format("actions/runs/{}", id), parse_run);
  }

  GitHubGraphQl graphql_;
};

}  // namespace

std::unique_ptr<WritableForge> connect_to_github(Site site, const Environment& environment,
                                                 Progress& progress) {
  return std::make_unique<GitHub>(std::move(site), environment, progress);
}

}  // namespace backhaul::forge
