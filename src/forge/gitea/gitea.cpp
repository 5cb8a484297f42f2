#include "forge/gitea/gitea.hpp"

#include <fmt/format.h>

#include "http/json.hpp"
#include "util/interrupt.hpp"

namespace backhaul::forge {

using http::field;
using http::get_all;
using http::url_encode;

namespace {

std::string gitea_advice(const http::Response& refusal) {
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
  try {
    return get_all(client, path, http::text_at(key));
  } catch (const Refusal&) {
    return {};
  }
}

}  // namespace

Gitea::Gitea(Site site, const Environment& environment, Progress& progress)
    : RestForge(std::move(site),
                {.name = "Gitea",
                 .lets_readers_start_a_push = true,
                 .shows_branch_of_release = true,
                 .publishes_draft_on_push = true},
                {.headers = {"Accept: application/json"}, .page_size = "limit=50", .advise = gitea_advice},
                environment, progress) {}

bool Gitea::is_member(const std::string& login) {
  const Strings members = members_.get(true, [&] { return visible_names(client(), "assignees", "login"); });
  return spelling_in(members, login).has_value();
}

bool Gitea::is_by_insider(const Json& json) {
  return is_member(field(json, "/user/login"));
}

bool Gitea::may_write(const std::string& login) {
  try {
    return has(Strings{"owner", "admin", "write"}, permission_of(login));
  } catch (const Refusal& refusal) {
    if (refusal.status() != 403) throw;
    return false;
  }
}

bool Gitea::commenter_may_write(const Event& event) {
  // Gitea answers only administrators, and leaves out what a team grants. Its event tells the truth.
  return may_write(event.commenter) || (event.sender_may_push && is_member(event.commenter));
}

Strings Gitea::list_labels() {
  Strings labels = RestForge::list_labels();
  for (const auto& label :
       visible_names(client(), "/orgs/" + owner_of(site().repository) + "/labels", "name"))
    add_once(labels, label);
  return labels;
}

void Gitea::delete_label(const std::string& name) {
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

bool Gitea::has_label(const std::string& name) {
  return spelling_in(list_labels(), name).has_value();
}

void Gitea::add_labels(const PullRequest& pull, const Strings& labels) {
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

Strings Gitea::add_metadata(const PullRequest& pull, Metadata metadata, const std::string& body_when_done) {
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

bool Gitea::is_about_names(const Refusal& refusal) const {
  // That is its answer for a reviewer whom it does not know.
  return refusal.status() == 404 || RestForge::is_about_names(refusal);
}

std::string Gitea::milestone_filter(long /*id*/, const std::string& title) const {
  // A comma would separate two titles, and an id could be taken for a title.
  return contains(title, ",") ? "type=pulls" : "type=pulls&milestones=" + url_encode(title);
}

std::optional<std::string> Gitea::find_commit(const std::string& abbreviation) {
  return find_one(client(),
                  fmt::format("git/commits/{}?stat=false&files=false&verification=false", abbreviation),
                  http::text_at("sha"));
}

bool Gitea::has_handled_push(const std::string& tag) {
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

Release Gitea::create_release(const NewRelease& wanted) {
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

bool Gitea::ask_about_signatures(const std::string& branch) {
  // Only an administrator is told the rule's name.
  const std::string rule = get_one(client(), "branches/" + url_encode(branch), [](const Json& json) {
    return field(json, "/effective_branch_protection_name");
  });
  return !rule.empty() && get_one(client(), "branch_protections/" + url_encode(rule), [](const Json& json) {
    return field(json, "/require_signed_commits", false);
  });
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
