#pragma once

#include "forge/rest.hpp"

namespace backhaul::forge {

/// github.com, GitHub Enterprise Cloud and GitHub Enterprise Server.
class GitHub final : public RestForge {
public:
  GitHub(Site site, const Environment& environment, Progress& progress);

  std::optional<PullRequest> pull_that_landed(const std::string& commit) override;
  OpenedPull open_pull(const NewPull& wanted) override;
  bool has_auto_merge(const PullRequest& pull) override { return pull.auto_merge; }
  void delete_label(const std::string& name) override;
  void set_draft(const PullRequest& pull, bool draft) override;
  void enable_auto_merge(const PullRequest& pull, policy::AutoMerge method, const std::string& head) override;
  void disable_auto_merge(const PullRequest& pull) override;
  bool may_write(const std::string& login) override;
  std::optional<std::string> find_commit(const std::string& abbreviation) override;
  SignedCommit sign_commit(const git::Objects& objects, const CommitToSign& wanted) override;

  std::vector<Check> list_checks(const std::string& commit) override;
  void post_check(const NewCheck& check) override;
  std::vector<Check> list_dispatched_runs(const Dispatch& dispatch) override;
  std::optional<long> dispatch_workflow(const Dispatch& dispatch,
                                        const std::function<bool()>& took_effect) override;
  Check get_workflow_run(long id) override;

private:
  std::vector<PullRequest> ask_for_pulls(const PullQuery& query) override;
  std::optional<std::vector<PullFile>> ask_for_files(long number) override;
  std::vector<PullCommit> ask_for_commits(long number) override;
  bool ask_about_signatures(const std::string& branch) override;
  PullRequest read_pull(const Json& json) override;
  bool is_by_insider(const Json& json) override;
  bool has_label(const std::string& name) override;
  [[nodiscard]] std::string milestone_filter(long id, const std::string& title) const override;

  /// Throws `Refusal` for errors that arrive with status 200 too.
  void graphql(const std::string& query, const Json& variables);
  void mutate_pull(const PullRequest& pull, std::string_view mutation);

  std::string graphql_url_;
};

}  // namespace backhaul::forge
