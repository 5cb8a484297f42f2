#pragma once

#include "forge/writable_forge.hpp"
#include "http/client.hpp"

namespace backhaul::forge {

using http::Json;

/// The part of GitHub's REST API that Gitea has copied.
class RestForge : public WritableForge {
public:
  /// `service` gets its address and token from `site`, and its name from `capabilities`.
  RestForge(Site site, Capabilities capabilities, http::Service service, const Environment& environment,
            Progress& progress);

  std::optional<PullRequest> find_pull(long number) override;
  std::optional<ListedPull> find_issue(long number) override;
  std::vector<ListedPull> pulls_with_label(const std::string& label) override;
  std::vector<ListedPull> pulls_in_milestone(const std::string& title) override;
  std::vector<Milestone> ask_for_open_milestones() override;
  Strings list_past_reviewers(long number) override;
  bool has_changes_requested(long number) override;

  void close_pull(const PullRequest& pull) override;
  void set_title(const PullRequest& pull, const std::string& title) override;
  void set_body(const PullRequest& pull, const std::string& body) override;
  void add_labels(const PullRequest& pull, const Strings& labels) override;
  Strings add_metadata(const PullRequest& pull, Metadata metadata,
                       const std::string& body_when_done) override;

  std::vector<Comment> list_comments(long number) override;
  void post_comment(long number, const std::string& body) override;
  void edit_comment(long id, const std::string& body) override;
  void delete_comment(long id) override;
  std::optional<std::string> current_user() override;

  Strings list_labels() override;
  void ensure_label(const std::string& name, const std::string& description) override;
  std::string parent() override;
  bool is_known_public() override;
  std::optional<std::string> current_name(const std::string& repository) override;
  Access describe_access() override;

  std::vector<Check> list_checks(const std::string& commit) override;
  void post_check(const NewCheck& check) override;

  std::optional<Release> find_release(const std::string& tag) override;
  Release create_release(const NewRelease& wanted) override;
  Release get_release(long id) override;
  void set_release_draft(const Release& release, bool draft, bool latest) override;

protected:
  http::Client& client() { return client_; }

  /// Sends `body`, and does not send it again if the pull request turns out to be open.
  OpenedPull create_pull(const NewPull& wanted, const Json& body);
  /// Whether it was merged with this head, for a merge whose answer was lost.
  bool was_merged(const PullRequest& pull, const std::string& head);
  /// The repository's permission for a user, as the server words it; empty for a user it does not know.
  std::string permission_of(const std::string& login);

  virtual PullRequest read_pull(const Json& json) = 0;
  /// Whether the author of a pull request or comment belongs to the repository or its organisation.
  virtual bool is_by_insider(const Json& json) = 0;
  virtual bool has_label(const std::string& name) = 0;
  /// Whether a request for metadata was refused for the names in it, so that repeating it is useless.
  [[nodiscard]] virtual bool is_about_names(const Refusal& refusal) const { return refusal.status() == 422; }
  /// The query that selects the issues of a milestone.
  [[nodiscard]] virtual std::string milestone_filter(long id, const std::string& title) const = 0;

private:
  /// `matches` checks each issue, since a server may ignore `query`.
  std::vector<ListedPull> pulls_among_issues(const std::string& query,
                                             const std::function<bool(const Json&)>& matches);

  http::Client client_;
  Memo<bool, bool> is_public_;
};

std::unique_ptr<WritableForge> connect_to_github(Site site, const Environment& environment,
                                                 Progress& progress);
std::unique_ptr<WritableForge> connect_to_gitea(Site site, const Environment& environment,
                                                Progress& progress);
ActionsSettings read_github_actions(http::Client& client, const Site& site);
ActionsSettings read_gitea_actions(http::Client& client, const Site& site);
/// Whether it is a version that lets a job's own token push, but not open a pull request.
bool is_gitea_too_old_for_job_token(http::Client& client);
/// Rewrites the name and payload of one of Gitea's events as GitHub would have sent them.
void translate_gitea_event(std::string& name, Json& payload);

/// The members that both servers give a pull request.
PullRequest parse_pull(const Json& json);
PullCommit parse_commit(const Json& json);
/// What requests call a milestone: on GitHub its number, on Gitea its id. 0 for null.
long milestone_id(const Json& milestone);
/// Whether an account is an App's or that of a workflow run.
bool is_bot(const Json& user);
/// `conclusion` is the server's word for how a check ended.
Check::State state_of(const std::string& conclusion);
/// The value of a query's `state`.
inline constexpr Names<PullQuery::State, 3> query_state{{"open", "closed", "all"}};

}  // namespace backhaul::forge
