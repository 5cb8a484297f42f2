#pragma once

#include <functional>
#include <memory>

#include "forge/actions_settings.hpp"
#include "forge/event.hpp"
#include "forge/memo.hpp"
#include "forge/site.hpp"
#include "forge/types.hpp"
#include "git/objects.hpp"
#include "policy/policy.hpp"
#include "util/progress.hpp"

namespace backhaul::forge {

/// The server that hosts a repository's pull requests, as far as it can be read. Any thread may call it. A
/// method throws `Refusal` if the server says no.
class Forge {
public:
  Forge(Site site, Capabilities capabilities)
      : site_(std::move(site)), capabilities_(std::move(capabilities)) {}
  virtual ~Forge() = default;

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  /// The repository that has the release branches and their pull requests: this one, unless backports go to
  /// another.
  Forge& downstream() { return downstream_ ? *downstream_ : *this; }

  // Reading pull requests.

  virtual std::optional<PullRequest> find_pull(long number) = 0;
  /// Throws a usage error if there is no such pull request.
  PullRequest get_pull(long number);
  /// Only those that really match, since a server may ignore a filter.
  std::vector<PullRequest> list_pulls(const PullQuery& query);
  /// The merged pull request whose last commit this is. Open ones that merely contain it do not count.
  virtual std::optional<PullRequest> pull_that_landed(const std::string& commit) = 0;
  /// The issue or pull request that has this number. Absent too where the forge will not say.
  virtual std::optional<ListedPull> find_issue(long number) = 0;
  virtual std::vector<ListedPull> pulls_with_label(const std::string& label) = 0;
  /// Throws a usage error if no milestone has this title.
  virtual std::vector<ListedPull> pulls_in_milestone(const std::string& title) = 0;
  virtual Strings list_past_reviewers(long number) = 0;
  /// Whether someone's last word on it was to ask for changes.
  virtual bool has_changes_requested(long number) = 0;
  /// A list of pull requests need not tell. A place in a merge queue counts.
  virtual bool has_auto_merge(const PullRequest& pull) = 0;
  virtual bool is_in_merge_queue(const PullRequest& /*pull*/) { return false; }
  /// The lists of closed pull requests so far may lack those that were opened before this time, in seconds.
  /// 0 if they are whole.
  virtual int64_t lists_are_whole_since() { return 0; }

  // Answers that are asked for once in a run.

  /// Includes those that were passed to `remember` since.
  std::vector<PullRequest> open_pulls(const std::string& base);
  /// Keeps `open_pulls` true after this run has opened, changed or read a pull request.
  void remember(const PullRequest& pull);
  /// Absent if the forge does not give the changed lines; git has to tell them then.
  std::optional<std::vector<PullFile>> files_of(long merged_pull);
  /// Oldest first.
  std::vector<PullCommit> commits_of(long merged_pull);
  /// As they were when this run first asked; `list_comments` asks again.
  std::vector<Comment> comments_on(const PullRequest& pull);
  std::vector<Milestone> open_milestones();
  /// False where the forge will not say.
  bool requires_signatures(const std::string& branch);
  /// Like `may_write`, but false where the forge will not say. `by_insider` is false for the private members
  /// of an organisation, so ask this before taking an author for a stranger.
  bool is_known_writer(const std::string& login);

  // Comments and people.

  virtual std::vector<Comment> list_comments(long number) = 0;
  /// The token's user. Apps and workflow runs have none.
  virtual std::optional<std::string> current_user() = 0;
  /// Whether someone may push to the repository.
  virtual bool may_write(const std::string& login) = 0;
  virtual bool commenter_may_write(const Event& event) { return may_write(event.commenter); }

  // The repository.

  virtual Strings list_labels() = 0;
  /// The whole id of a commit that the forge has.
  virtual std::optional<std::string> find_commit(const std::string& abbreviation) = 0;
  /// What a repository of this server is called now, since it may have been renamed.
  virtual std::optional<std::string> current_name(const std::string& repository) = 0;
  /// The repository that this one is a fork of; empty if it is none.
  virtual std::string parent() = 0;
  /// Whether anyone may read it. False where the forge will not say.
  virtual bool is_known_public() = 0;
  /// Throws a forge error if there is no token.
  virtual Access describe_access() = 0;
  virtual ActionsSettings describe_actions() = 0;
  /// Throws if the token is known to be unable to open a pull request, so that no branch is pushed in vain.
  virtual void require_may_open_pulls() {}
  /// The page that shows what changed between two tags.
  [[nodiscard]] std::string comparison_url(const std::string& from, const std::string& to) const;
  /// The number in the URL of a pull request's page, and its repository. It asks no server.
  static std::optional<std::pair<std::string, long>> parse_pull_url(std::string_view url);

  // Checks and workflows.

  /// The newest first, where several have one name.
  virtual std::vector<Check> list_checks(const std::string& commit) = 0;
  /// Workflow runs that no check stands for, as while they wait for approval or between two jobs.
  virtual std::vector<Check> list_runs_without_checks(const std::string& /*commit*/) { return {}; }
  /// These two need `dispatches_workflows`. The list has the newest first.
  virtual std::vector<Check> list_dispatched_runs(const Dispatch& /*dispatch*/) { lacks("start workflows"); }
  virtual Check get_workflow_run(long /*id*/) { lacks("start workflows"); }

  // Releases.

  /// The release of a tag, even if it is a draft.
  virtual std::optional<Release> find_release(const std::string& tag) = 0;
  virtual Release get_release(long id) = 0;

protected:
  void adopt_downstream(std::unique_ptr<Forge> other);
  [[noreturn]] void lacks(std::string_view feature) const;

private:
  virtual std::vector<PullRequest> ask_for_pulls(const PullQuery& query) = 0;
  virtual std::optional<std::vector<PullFile>> ask_for_files(long /*number*/) { return std::nullopt; }
  virtual std::vector<PullCommit> ask_for_commits(long number) = 0;
  virtual std::vector<Milestone> ask_for_open_milestones() = 0;
  virtual bool ask_about_signatures(const std::string& branch) = 0;

  Site site_;
  Capabilities capabilities_;
  std::unique_ptr<Forge> downstream_;
  bool is_downstream_ = false;
  Memo<std::string, std::vector<PullRequest>> open_pulls_;
  Memo<long, std::optional<std::vector<PullFile>>> files_;
  Memo<long, std::vector<PullCommit>> commits_;
  Memo<long, std::vector<Comment>> comments_;
  Memo<bool, std::vector<Milestone>> milestones_;
  Memo<std::string, bool> signatures_;
  Memo<std::string, bool> writers_;
};

}  // namespace backhaul::forge
