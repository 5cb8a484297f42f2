#pragma once

#include "forge/rest.hpp"

namespace backhaul::forge {

/// Gitea, and Forgejo, which began as a copy of it. Its API looks like GitHub's, but it ignores the filters
/// and members that it does not know, so answers are checked against what was asked.
class Gitea final : public RestForge {
public:
  Gitea(Site site, const Environment& environment, Progress& progress);

  std::optional<PullRequest> find_pull(long number) override;
  std::optional<PullRequest> pull_that_landed(const std::string& commit) override;
  OpenedPull open_pull(const NewPull& wanted) override;
  void set_title(const PullRequest& pull, const std::string& title) override;
  void set_draft(const PullRequest& pull, bool draft) override;
  void add_labels(const PullRequest& pull, const Strings& labels) override;
  Strings add_metadata(const PullRequest& pull, Metadata metadata,
                       const std::string& body_when_done) override;
  bool has_auto_merge(const PullRequest& pull) override;
  void enable_auto_merge(const PullRequest& pull, policy::AutoMerge method, const std::string& head) override;
  void disable_auto_merge(const PullRequest& pull) override;
  bool may_write(const std::string& login) override;
  bool commenter_may_write(const Event& event) override;
  Strings list_labels() override;
  void delete_label(const std::string& name) override;
  std::optional<std::string> find_commit(const std::string& abbreviation) override;
  Release create_release(const NewRelease& wanted) override;

private:
  std::vector<PullRequest> ask_for_pulls(const PullQuery& query) override;
  std::vector<PullCommit> ask_for_commits(long number) override;
  bool ask_about_signatures(const std::string& branch) override;
  PullRequest read_pull(const Json& json) override;
  bool is_by_insider(const Json& json) override;
  bool has_label(const std::string& name) override;
  [[nodiscard]] bool is_about_names(const Refusal& refusal) const override;
  [[nodiscard]] std::string milestone_filter(long id, const std::string& title) const override;

  /// Whether someone is a collaborator who may write, or is in one of the repository's teams.
  bool is_member(const std::string& login);

  /// Whether the queue that handles pushes is done with that of a tag.
  bool has_handled_push(const std::string& tag);

  Memo<bool, Strings> members_;
};

/// Rewrites the name and payload of one of Gitea's events as GitHub would have sent them.
void translate_gitea_event(std::string& name, Json& payload);

}  // namespace backhaul::forge
