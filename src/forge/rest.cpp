#include "forge/rest.hpp"

#include <fmt/format.h>

#include "http/json.hpp"

namespace backhaul::forge {

using http::each;
using http::field;
using http::get_all;
using http::unless_refused;

namespace {

http::Service completed(http::Service service, const Forge& forge) {
  service.name = forge.capabilities().name;
  service.api = forge.site().api;
  service.repository = forge.site().repository;
  service.token = forge.site().token;
  service.ca_path = forge.site().ca_path;
  service.how_to_log_in = how_to_log_in(forge.site());
  return service;
}

ListedPull parse_issue(const Json& json) {
  return {.number = json.at("number").get<long>(),
          .open = json.at("state") == "open",
          .merged_at = http::parse_time(field(json, "/pull_request/merged_at")).value_or(0),
          .comments = field(json, "/comments", 0L),
          .title = field(json, "/title"),
          .opened_at = http::parse_time(field(json, "/created_at")).value_or(0)};
}

Release parse_release(const Json& json) {
  return {json.at("id").get<long>(), json.at("tag_name").get<std::string>(), field(json, "/html_url"),
          field(json, "/draft", false)};
}

}  // namespace

RestForge::RestForge(Site site, Capabilities capabilities, http::Service service,
                     const Environment& environment, Progress& progress)
    : WritableForge(std::move(site), std::move(capabilities)),
      client_(completed(std::move(service), *this), environment, progress) {}

bool is_bot(const Json& user) {
  constexpr long gitea_actions = -2;
  return field(user, "/login").ends_with("[bot]") || field(user, "/type") == "Bot" ||
         field(user, "/id", 0L) == gitea_actions;
}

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
                   .milestone_title = field(json, "/milestone/title"),
                   .milestone_is_open = field(json, "/milestone/state") == "open"};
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

std::optional<ListedPull> RestForge::find_issue(long number) {
  return unless_refused(
      {403, 404, 410}, [&] { return http::get_one(client_, fmt::format("issues/{}", number), parse_issue); });
}

std::vector<ListedPull> RestForge::pulls_among_issues(const std::string& query,
                                                      const std::function<bool(const Json&)>& matches) {
  auto pulls = get_all(client_, "issues?state=all" + query, [&](const Json& json) {
    return field<Json>(json, "/pull_request").is_null() || !matches(json) ? ListedPull() : parse_issue(json);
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

std::vector<Milestone> RestForge::ask_for_open_milestones() {
  return get_all(client_, "milestones?state=open", [](const Json& json) {
    return Milestone{milestone_id(json), json.at("title").get<std::string>()};
  });
}

Strings RestForge::list_past_reviewers(long number) {
  return get_all(client_, fmt::format("pulls/{}/reviews", number),
                 [](const Json& json) { return field(json, "/user/login"); });
}

bool RestForge::has_changes_requested(long number) {
  const auto reviews = get_all(client_, fmt::format("pulls/{}/reviews", number), [](const Json& json) {
    return std::pair(field(json, "/user/login"),
                     field(json, "/dismissed", false) ? "DISMISSED" : field(json, "/state"));
  });
  std::set<std::string> objectors;
  for (const auto& [login, state] : reviews) {
    if (state == "CHANGES_REQUESTED" || state == "REQUEST_CHANGES") objectors.insert(login);
    if (state == "APPROVED" || state == "DISMISSED") objectors.erase(login);
  }
  return !objectors.empty();
}

bool RestForge::was_merged(const PullRequest& pull, const std::string& head) {
  const PullRequest now = get_pull(pull.number);
  return now.merged && now.head_commit == head;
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
    client_.send({"POST", "pulls", body, [&](const Json& answer) { pull = read_pull(answer); }, exists});
    return {pull, true};
  } catch (const Refusal& refusal) {
    if ((refusal.status() != 422 && refusal.status() != 409) || !exists()) throw;
    return {pull, false};
  }
}

void RestForge::close_pull(const PullRequest& pull) {
  client_.send({"PATCH", fmt::format("pulls/{}", pull.number), {{"state", "closed"}}});
}

void RestForge::set_title(const PullRequest& pull, const std::string& title) {
  client_.send({"PATCH", fmt::format("pulls/{}", pull.number), {{"title", title}}});
}

void RestForge::set_body(const PullRequest& pull, const std::string& body) {
  client_.send({"PATCH", fmt::format("pulls/{}", pull.number), {{"body", body}}});
}

void RestForge::add_labels(const PullRequest& pull, const Strings& labels) {
  client_.send({"POST", fmt::format("issues/{}/labels", pull.number), {{"labels", labels}}});
}

std::vector<Comment> RestForge::list_comments(long number) {
  return get_all(client_, fmt::format("issues/{}/comments", number), [&](const Json& json) {
    return Comment{json.at("id").get<long>(), field(json, "/body"), field(json, "/user/login"),
                   is_bot(field<Json>(json, "/user")), is_by_insider(json)};
  });
}

void RestForge::post_comment(long number, const std::string& body) {
  const auto posted = [&] {
    const auto comments = list_comments(number);
    return std::any_of(comments.begin(), comments.end(),
                       [&](const Comment& comment) { return trim(comment.body) == trim(body); });
  };
  client_.send({.method = "POST",
                .path = fmt::format("issues/{}/comments", number),
                .body = {{"body", body}},
                .took_effect = posted});
}

void RestForge::edit_comment(long id, const std::string& body) {
  client_.send({"PATCH", fmt::format("issues/comments/{}", id), {{"body", body}}});
}

void RestForge::delete_comment(long id) {
  client_.remove(fmt::format("issues/comments/{}", id));
}

std::optional<std::string> RestForge::current_user() {
  return unless_refused({}, [&] { return get_one(client_, "/user", http::text_at("login")); });
}

std::string RestForge::permission_of(const std::string& login) {
  const std::string path = fmt::format("collaborators/{}/permission", http::url_encode(login));
  return find_one(client_, path, http::text_at("permission")).value_or("");
}

Strings RestForge::list_labels() {
  return get_all(client_, "labels", http::text_at("name"));
}

void RestForge::ensure_label(const std::string& name, const std::string& description) {
  if (has_label(name)) return;
  client_.send({.method = "POST",
                .path = "labels",
                .body = {{"name", name}, {"color", "1d76db"}, {"description", truncate(description, 100)}},
                .took_effect = [&] { return has_label(name); }});
}

std::string RestForge::parent() {
  const auto read = [](const Json& repository) { return field(repository, "/parent/full_name"); };
  return find_one(client_, "", read).value_or("");
}

bool RestForge::is_known_public() {
  return is_public_.get(true, [&] {
    // On Gitea, a repository that is not private is still hidden if its owner is.
    const auto read = [](const Json& repository) {
      return !repository.value("private", true) && !repository.value("internal", false) &&
             has({std::string(), std::string("public")}, field(repository, "/owner/visibility"));
    };
    try {
      return find_one(client_, "", read).value_or(false);
    } catch (const Error&) {
      return false;
    }
  });
}

std::optional<std::string> RestForge::current_name(const std::string& repository) {
  return find_one(client_, "/repos/" + repository, http::text_at("full_name"));
}

Access RestForge::describe_access() {
  if (site().token.empty()) throw Error(ErrorKind::forge, "there is no token", how_to_log_in(site()));
  Access access;
  access.allows_auto_merge = get_one(
      client_, "", [](const Json& repository) { return field(repository, "/allow_auto_merge", true); });
  const auto read = [&](const Json& user) {
    if (!is_bot(user)) access.user = user.at("login").get<std::string>();
  };
  const auto answer = unless_refused({403}, [&] { return client_.send({.path = "/user", .read = read}); });
  if (answer && answer->headers.contains("x-oauth-scopes"))
    access.scopes = split(replace_all(answer->header("x-oauth-scopes"), " ", ""), ',');
  return access;
}

Check::State state_of(const std::string& conclusion) {
  using State = Check::State;
  static const std::map<std::string, State> states{{"pending", State::running},
                                                   {"success", State::success},
                                                   {"cancelled", State::cancelled},
                                                   {"skipped", State::skipped},
                                                   {"neutral", State::neutral},
                                                   {"warning", State::neutral},
                                                   {"action_required", State::awaits_approval}};
  const auto found = states.find(conclusion);
  return found == states.end() ? State::failure : found->second;
}

std::vector<Check> RestForge::list_checks(const std::string& commit) {
  const auto parse = [](const Json& json) {
    const std::string state = json.at(json.contains("state") ? "state" : "status");
    const std::string name = field(json, "/context");
    return Check{.name = name,
                 .state = state_of(state),
                 .conclusion = state,
                 .url = field(json, "/target_url"),
                 .service = name.substr(0, name.find_first_of("/: "))};
  };
  return get_all(client_, fmt::format("commits/{}/status", commit), parse, "statuses");
}

void RestForge::post_check(const NewCheck& check) {
  client_.send({"POST",
                "statuses/" + check.commit,
                {{"context", check.name},
                 {"state", check.state == Check::State::failure ? "failure" : "success"},
                 {"description", truncate(check.title, 140)}}});
}

std::optional<Release> RestForge::find_release(const std::string& tag) {
  // Asking by tag finds no draft.
  for (const auto& release : get_all(client_, "releases", parse_release)) {
    if (release.tag == tag) return release;
  }
  return std::nullopt;
}

Release RestForge::create_release(const NewRelease& wanted) {
  std::optional<Release> release;
  Json body{{"tag_name", wanted.tag},
            {"name", wanted.name},
            {"body", wanted.notes},
            {"draft", wanted.draft},
            {"prerelease", wanted.pre_release}};
  // GitHub takes it to be "true" when it is left out, and may refuse a draft that says so.
  if (capabilities().marks_latest_release && !(wanted.draft && wanted.latest))
    body["make_latest"] = wanted.latest ? "true" : "false";
  if (capabilities().shows_branch_of_release) body["target_commitish"] = wanted.branch;
  client_.send({"POST", "releases", body, [&](const Json& answer) { release = parse_release(answer); },
                [&] { return (release = find_release(wanted.tag)).has_value(); }});
  return release.value();
}

Release RestForge::get_release(long id) {
  return get_one(client_, fmt::format("releases/{}", id), parse_release);
}

void RestForge::set_release_draft(const Release& release, bool draft, bool latest) {
  Json body{{"tag_name", release.tag}, {"draft", draft}};
  if (capabilities().marks_latest_release && !draft) body["make_latest"] = latest ? "true" : "false";
  client_.send({"PATCH", fmt::format("releases/{}", release.id), body});
}

}  // namespace backhaul::forge
