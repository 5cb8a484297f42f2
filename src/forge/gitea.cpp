#include <fmt/format.h>

#include <atomic>

#include "forge/advice.hpp"
#include "forge/rest.hpp"
#include "http/json.hpp"
#include "util/interrupt.hpp"
#include "util/pattern.hpp"

namespace backhaul::forge {
namespace {

using http::field;
using http::get_all;
using http::unless_refused;
using http::url_encode;

std::string gitea_advice(const http::Request& /*request*/, const http::Response& refusal) {
  return refusal.status == 403
             ? "The token needs the scopes write:repository, write:issue and read:user, and its "
               "user needs write access to the repository."
             : "";
}

std::optional<std::string> spelling_in(const Strings& names, const std::string& name) {
  if (has(names, name)) return name;
  const auto found = std::find_if(names.begin(), names.end(),
                                  [&](const auto& other) { return equal_ignoring_case(other, name); });
  return found == names.end() ? std::nullopt : std::optional(*found);
}

/// A list that is empty if the token may not see it, or if there is no such list.
Strings visible_names(http::Client& client, const std::string& path, const char* key) {
  return unless_refused({}, [&] { return get_all(client, path, http::text_at(key)); }).value_or(Strings());
}

constexpr int max_merge_attempts = 40;
constexpr int max_timeline_pages = 100;
/// The most closed pull requests into other branches to read through, on a server that cannot leave them out.
constexpr size_t max_unwanted_pulls = 1000;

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

/// Gitea, and Forgejo, which began as a copy of it. Its API looks like GitHub's, but it ignores the filters
/// and members that it does not know, so answers are checked against what was asked.
class Gitea final : public RestForge {
public:
  Gitea(Site site, const Environment& environment, Progress& progress)
      : RestForge(std::move(site),
                  {.name = "Gitea",
                   .lets_readers_start_a_push = true,
                   .shows_branch_of_release = true,
                   .publishes_draft_on_push = true,
                   .merges_while_checks_run = true},
                  {.headers = {"Accept: application/json"}, .page_size = "limit=50", .advise = gitea_advice},
                  environment, progress),
        progress_(progress) {}

private:
  /// Whether someone is a collaborator who may write, or is in one of the repository's teams.
  bool is_member(const std::string& login) {
    const Strings members = members_.get(true, [&] { return visible_names(client(), "assignees", "login"); });
    return spelling_in(members, login).has_value();
  }

  bool is_by_insider(const Json& json) override { return is_member(field(json, "/user/login")); }

  bool may_write(const std::string& login) override {
    const auto permission = unless_refused({403}, [&] { return permission_of(login); });
    return has(Strings{"owner", "admin", "write"}, permission.value_or(""));
  }

  bool commenter_may_write(const Event& event) override {
    // Gitea answers only administrators, and leaves out what a team grants. Its event tells the truth.
    return may_write(event.commenter) || (event.sender_may_push && is_member(event.commenter));
  }

  ActionsSettings describe_actions() override { return read_gitea_actions(client(), site()); }

  enum class TokenKind { usable, of_old_job, of_read_only_job };

  TokenKind token_kind() {
    return token_kind_.get(true, [&] {
      if (!has(Strings{"gitea-actions", "forgejo-actions"}, current_user().value_or("")))
        return TokenKind::usable;
      if (!get_one(client(), "", [](const Json& json) { return field(json, "/permissions/push", true); }))
        return TokenKind::of_read_only_job;
      return is_gitea_too_old_for_job_token(client()) ? TokenKind::of_old_job : TokenKind::usable;
    });
  }

  void refuse_read_only_job() {
    if (token_kind() != TokenKind::of_read_only_job) return;
    throw Error(ErrorKind::forge, "this run has only the job's own token, which may not write",
                fmt::format("A comment on a pull request from a fork starts a run with no secrets: add the "
                            "branch's label instead. If it was not that: {}",
                            how_to_give_gitea_a_token));
  }

  void require_may_open_pulls() override {
    refuse_read_only_job();
    if (token_kind() != TokenKind::of_old_job) return;
    throw Error(ErrorKind::forge, "the job's own token cannot open a pull request on this Gitea",
                how_to_give_gitea_a_token);
  }

  Strings list_labels() override {
    Strings labels = RestForge::list_labels();
    for (const auto& label :
         visible_names(client(), "/orgs/" + owner_of(site().repository) + "/labels", "name"))
      add_once(labels, label);
    return labels;
  }

  void delete_label(const std::string& name) override {
    // Given a name, Gitea deletes nothing and says that it did.
    const auto labels = get_all(client(), "labels", [](const Json& json) {
      return std::pair(json.at("name").get<std::string>(), json.at("id").get<long>());
    });
    for (const auto& [label, id] : labels) {
      if (label == name) client().remove(fmt::format("labels/{}", id));
    }
    if (has(list_labels(), name)) {
      throw Error(ErrorKind::refused,
                  fmt::format("the label '{}' belongs to the organisation, so it is kept", name),
                  "Delete it in the organisation's settings, if no other repository needs it.");
    }
  }

  bool has_label(const std::string& name) override { return spelling_in(list_labels(), name).has_value(); }

  void add_labels(const PullRequest& pull, const Strings& labels) override {
    refuse_read_only_job();
    // Gitea drops a name that is not exactly that of a label.
    const Strings known = list_labels();
    Strings names;
    for (const auto& label : labels) {
      const auto spelling = spelling_in(known, label);
      if (!spelling) ensure_label(label, "");
      names.push_back(spelling.value_or(label));
    }
    RestForge::add_labels(pull, names);
  }

  Strings add_metadata(const PullRequest& pull, Metadata metadata,
                       const std::string& body_when_done) override {
    // Editing an issue sets no labels, and stops halfway at an assignee who lacks access.
    if (!metadata.labels.empty()) add_labels(pull, metadata.labels);
    Strings warnings;
    std::erase_if(metadata.assignees, [&](const std::string& login) {
      if (is_member(login)) return false;
      warnings.push_back(fmt::format("Gitea cannot assign {}, who has no access to the repository", login));
      return true;
    });
    append(warnings, RestForge::add_metadata(pull, metadata, body_when_done));
    return warnings;
  }

  bool is_about_names(const Refusal& refusal) const override {
    // That is its answer for a reviewer whom it does not know.
    return refusal.status() == 404 || RestForge::is_about_names(refusal);
  }

  std::string milestone_filter(long /*id*/, const std::string& title) const override {
    // A comma would separate two titles, and an id could be taken for a title.
    return contains(title, ",") ? "type=pulls" : "type=pulls&milestones=" + url_encode(title);
  }

  std::optional<std::string> find_commit(const std::string& abbreviation) override {
    return find_one(client(),
                    fmt::format("git/commits/{}?stat=false&files=false&verification=false", abbreviation),
                    http::text_at("sha"));
  }

  /// Whether the queue that handles pushes is done with that of a tag.
  bool has_handled_push(const std::string& tag) {
    // The handler adds the push to the feed, then records the tag, and then stamps the repository as updated.
    constexpr size_t recent_activities = 100;
    for (const auto& activity : get_all(
             client(), "activities/feeds", [](const Json& json) { return json; }, "", recent_activities)) {
      if (!has(Strings{tag, "refs/tags/" + tag}, field(activity, "/ref_name"))) continue;
      return field(activity, "/op_type") == "push_tag" &&
             http::parse_time(get_one(client(), "", http::text_at("updated_at"))) >=
                 http::parse_time(field(activity, "/created"));
    }
    return false;
  }

  std::optional<Release> find_release(const std::string& tag) override {
    // Gitea would then take a release, and deny that it has it.
    if (!get_one(client(), "",
                 [](const Json& repository) { return repository.value("has_releases", true); })) {
      throw Error(ErrorKind::forge,
                  fmt::format("releases are turned off in {}, as in any new fork", site().repository),
                  "Turn them on in the repository's settings, then run the same command again.");
    }
    return RestForge::find_release(tag);
  }

  Release create_release(const NewRelease& wanted) override {
    if (!wanted.draft) return RestForge::create_release(wanted);
    // Gitea handles a push some seconds after it has accepted it, and then publishes any draft of that tag
    // (`pushUpdateAddTags` in services/repository/push.go). An old or imported tag may not be in the feed.
    const int most_polls = wanted.has_new_tag ? 120 : 20;
    bool is_handled = false;
    for (int poll = 0; poll < most_polls && !is_handled; ++poll) {
      is_handled = has_handled_push(wanted.tag);
      // Also after a yes: the stamp is in whole seconds, and may be that of another push.
      pause_for(std::chrono::milliseconds(500));
    }
    if (is_handled || !wanted.has_new_tag) return RestForge::create_release(wanted);
    throw Error(
        ErrorKind::forge,
        fmt::format("Gitea has not handled the push of {} yet, and would then publish its draft", wanted.tag),
        "Run the same command again once the tag shows in the repository's activity.");
  }

  bool ask_about_signatures(const std::string& branch) override {
    // Only an administrator is told the rule's name.
    const std::string rule = get_one(client(), "branches/" + url_encode(branch), [](const Json& json) {
      return field(json, "/effective_branch_protection_name");
    });
    return !rule.empty() && get_one(client(), "branch_protections/" + url_encode(rule), [](const Json& json) {
      return field(json, "/require_signed_commits", false);
    });
  }

  PullRequest read_pull(const Json& json) override {
    PullRequest pull = parse_pull(json);
    pull.by_insider = is_by_insider(json);
    pull.team_reviewers = http::each(json, "requested_reviewers_teams", "name");
    // `base.sha` is the branch's tip of today, even after the merge.
    if (pull.merged) pull.base_commit = field(json, "/merge_base");
    // Once the branch is deleted, only `label` has its name.
    if (pull.head.starts_with("refs/pull/")) pull.head = field(json, "/head/label");
    return pull;
  }

  std::optional<PullRequest> find_pull(long number) override {
    auto pull = RestForge::find_pull(number);
    if (!pull) return pull;
    const auto read_head = [&](const Json& newest) {
      // `head.sha` follows the branch, even after the merge. If it was merged by hand, Gitea may list no
      // commits, and its merge base is then its head.
      if (pull->merged) pull->head_commit = newest.empty() ? pull->base_commit : field(newest.at(0), "/sha");
    };
    const http::Response answer =
        client().send({.path = commits_path(number) + "&limit=1", .read = read_head});
    pull->commits = parse_number(answer.header("x-total-count")).value_or(0);
    return pull;
  }

  /// Only the timeline tells, and it has no links between its pages.
  bool has_auto_merge(const PullRequest& pull) override {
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

  std::vector<PullRequest> ask_for_pulls(const PullQuery& query) override {
    using State = PullQuery::State;
    // There is no filter by head, and a repository may have thousands of closed pull requests.
    if (query.state == State::any && query.base.empty() && !query.base_if_closed.empty()) {
      auto pulls = ask_for_pulls({.state = State::open});
      append(pulls, ask_for_pulls({.state = State::closed, .base = query.base_if_closed}));
      return pulls;
    }
    std::string path = "pulls?state=" + query_state(query.state);
    if (query.recent_only) path += "&sort=recentupdate";
    // Gitea takes the first, Forgejo 16 the second, and Forgejo before that neither.
    if (!query.base.empty()) path += fmt::format("&base_branch={0}&base={0}", url_encode(query.base));
    std::vector<PullRequest> pulls;
    size_t unwanted = 0;
    client().pages(path, [&](const Json& items) {
      std::vector<PullRequest> page;
      for (const auto& item : items) page.push_back(read_pull(item));
      append(pulls, page);
      unwanted += std::ranges::count_if(page, [&](const PullRequest& pull) {
        return !pull.open && !query.base.empty() && pull.base != query.base;
      });
      if (unwanted < max_unwanted_pulls) return !query.recent_only;
      note_end_of_list(items.back());
      return false;
    });
    return pulls;
  }

  /// Lists have the newest first, so only older ones than this are left out.
  void note_end_of_list(const Json& last) {
    const int64_t opened = http::parse_time(field(last, "/created_at")).value_or(std::time(nullptr));
    const int64_t earlier = whole_since_.exchange(std::max(whole_since_.load(), opened));
    if (earlier != 0) return;
    progress_.note(
        fmt::format("this server cannot list pull requests by branch, so closed ones before #{} are not "
                    "read; a change that was merged before that one was opened is backported only by name",
                    field(last, "/number", 0L)));
  }

  int64_t lists_are_whole_since() override { return whole_since_; }

  std::optional<PullRequest> pull_that_landed(const std::string& commit) override {
    auto pull = find_one(client(), fmt::format("commits/{}/pull", commit),
                         [&](const Json& json) { return read_pull(json); });
    return pull && pull->merge_commit == commit ? pull : std::nullopt;
  }

  std::vector<PullCommit> ask_for_commits(long number) override {
    auto commits = get_all(client(), commits_path(number), parse_commit);
    std::reverse(commits.begin(), commits.end());
    return commits;
  }

  OpenedPull open_pull(const NewPull& wanted) override {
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
    if (opened.created) client().send({"PATCH", fmt::format("pulls/{}", opened.pull.number), closing});
    return {*oldest, false};
  }

  void set_title(const PullRequest& pull, const std::string& title) override {
    RestForge::set_title(pull, titled(title, pull.draft));
  }

  void set_draft(const PullRequest& pull, bool draft) override {
    const std::string path = fmt::format("pulls/{}", pull.number);
    const std::string title = titled(get_one(client(), path, http::text_at("title")), draft);
    client().send({"PATCH", path, {{"title", title}}, [&](const Json& answer) {
                     if (field(answer, "/draft", false) == draft) return;
                     throw Refusal(200, "this Gitea does not mark drafts with `WIP:`",
                                   "Edit the title yourself.");
                   }});
  }

  /// After each push, Gitea needs a moment to look for conflicts.
  static void until_examined(const std::function<void()>& ask) {
    for (int attempt = 1;; ++attempt) {
      try {
        return ask();
      } catch (const Refusal& refusal) {
        if (attempt == max_merge_attempts || !contains(refusal.what(), "try again later")) throw;
        pause_for(std::chrono::milliseconds(500));
      }
    }
  }

  AutoMergeAnswer enable_auto_merge(const PullRequest& pull, policy::AutoMerge method,
                                    const std::string& head) override {
    // Otherwise Gitea would merge at once, whatever checks are running or have failed.
    const bool would_wait = get_one(client(), "branches/" + url_encode(pull.base), [](const Json& json) {
      return field(json, "/enable_status_check", false) || field(json, "/required_approvals", 0L) > 0;
    });
    if (!would_wait) return AutoMergeAnswer::mergeable;
    const std::string path = fmt::format("pulls/{}", pull.number);
    until_examined([&] {
      // Gitea ignores `head_commit_id` when it schedules a merge.
      const PullRequest now = get_one(client(), path, parse_pull);
      if (now.merged) return;
      if (now.head_commit != head)
        throw Refusal(409, fmt::format("someone has pushed to #{}", pull.number),
                      "Review it, and merge it yourself.");
      try {
        client().send({"POST",
                       path + "/merge",
                       {{"Do", policy::auto_merge_name(method)}, {"merge_when_checks_succeed", true}}});
      } catch (const Refusal& refusal) {
        if (refusal.status() != 409 || !has_auto_merge(pull)) throw;
      }
    });
    return AutoMergeAnswer::accepted;
  }

  Merged merge_pull(const PullRequest& pull, policy::AutoMerge method, const std::string& head) override {
    until_examined([&] {
      client().send({.method = "POST",
                     .path = fmt::format("pulls/{}/merge", pull.number),
                     .body = {{"Do", policy::auto_merge_name(method)}, {"head_commit_id", head}},
                     .took_effect = [&] { return was_merged(pull, head); }});
    });
    return Merged::directly;
  }

  void disable_auto_merge(const PullRequest& pull) override {
    client().remove(fmt::format("pulls/{}/merge", pull.number));
  }

  Progress& progress_;
  Memo<bool, Strings> members_;
  Memo<bool, TokenKind> token_kind_;
  std::atomic<int64_t> whole_since_ = 0;
};

}  // namespace

std::unique_ptr<WritableForge> connect_to_gitea(Site site, const Environment& environment,
                                                Progress& progress) {
  return std::make_unique<Gitea>(std::move(site), environment, progress);
}

void translate_gitea_event(std::string& name, Json& payload) {
  if (name == "pull_request_comment" && payload.contains("issue")) name = "issue_comment";
  if (name == "pull_request_label" || name == "pull_request_sync") name = "pull_request";
  // It does not say which label changed, nor whether that was added or removed.
  if (field(payload, "/action") == "label_updated") payload["action"] = "labeled";
  if (name != "push") return;
  // The newest commit comes first, and by default only five are listed.
  Json& commits = payload["commits"];
  if (!commits.is_array() || field(payload, "/total_commits", size_t{0}) > commits.size())
    commits = Json::array();
  std::reverse(commits.begin(), commits.end());
}

}  // namespace backhaul::forge
