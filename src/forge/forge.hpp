#pragma once

#include <functional>
#include <memory>

#include "forge/errors.hpp"
#include "forge/event.hpp"
#include "forge/memo.hpp"
#include "forge/site.hpp"
#include "forge/types.hpp"
#include "git/objects.hpp"
#include "policy/policy.hpp"
#include "util/progress.hpp"

namespace backhaul::forge {

/// The server that hosts a repository's pull requests. Any thread may call it. Every write happens exactly
/// once, whatever fails on the way. A method throws `Refusal` if the server says no.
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
  void set_downstream(std::unique_ptr<Forge> other);

  // Reading pull requests.

  virtual std::optional<PullRequest> find_pull(long number) = 0;
  /// Throws a usage error if there is no such pull request.
  PullRequest get_pull(long number);
  /// Only those that really match, since a server may ignore a filter.
  std::vector<PullRequest> list_pulls(const PullQuery& query);
  /// The merged pull request whose last commit this is. Open ones that merely contain it do not count.
  virtual std::optional<PullRequest> pull_that_landed(const std::string& commit) = 0;
  virtual std::vector<ListedPull> pulls_with_label(const std::string& label) = 0;
  /// Throws a usage error if no milestone has this title.
  virtual std::vector<ListedPull> pulls_in_milestone(const std::string& title) = 0;
  virtual Strings list_past_reviewers(long number) = 0;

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
  /// False where the forge will not say.
  bool requires_signatures(const std::string& branch);
  /// Like `may_write`, but false where the forge will not say. `by_insider` is false for the private members
  /// of an organisation, so ask this before taking an author for a stranger.
  bool is_known_writer(const std::string& login);

  // Changing pull requests.

  /// Throws `DraftsUnsupported` if a draft was asked for and refused.
  virtual OpenedPull open_pull(const NewPull& wanted) = 0;
  virtual void close_pull(const PullRequest& pull) = 0;
  virtual void set_title(const PullRequest& pull, const std::string& title) = 0;
  virtual void set_body(const PullRequest& pull, const std::string& body) = 0;
  virtual void set_draft(const PullRequest& pull, bool draft) = 0;
  virtual void add_labels(const PullRequest& pull, const Strings& labels) = 0;
  /// Adds `metadata` and, unless a failure may pass with time, sets the body to `body_when_done`. Every
  /// failure is returned as a warning.
  virtual Strings add_metadata(const PullRequest& pull, Metadata metadata,
                               const std::string& body_when_done) = 0;
  /// A list of pull requests need not tell.
  virtual bool has_auto_merge(const PullRequest& pull) = 0;
  /// Refused unless its head is `head`.
  virtual void enable_auto_merge(const PullRequest& pull, policy::AutoMerge method,
                                 const std::string& head) = 0;
  virtual void disable_auto_merge(const PullRequest& pull) = 0;

  // Comments and people.

  virtual std::vector<Comment> list_comments(long number) = 0;
  virtual void post_comment(long number, const std::string& body) = 0;
  virtual void edit_comment(long id, const std::string& body) = 0;
  virtual void delete_comment(long id) = 0;
  /// The token's user. Apps and workflow runs have none.
  virtual std::optional<std::string> current_user() = 0;
  /// Whether someone may push to the repository.
  virtual bool may_write(const std::string& login) = 0;
  virtual bool commenter_may_write(const Event& event) { return may_write(event.commenter); }

  // The repository.

  virtual Strings list_labels() = 0;
  /// Makes a label unless it exists.
  virtual void ensure_label(const std::string& name, const std::string& description) = 0;
  /// Also takes it off every pull request. One that is gone already counts as deleted.
  virtual void delete_label(const std::string& name) = 0;
  /// The whole id of a commit that the forge has.
  virtual std::optional<std::string> find_commit(const std::string& abbreviation) = 0;
  /// What a repository of this server is called now, since it may have been renamed.
  virtual std::optional<std::string> current_name(const std::string& repository) = 0;
  /// The repository that this one is a fork of; empty if it is none.
  virtual std::string parent() = 0;
  /// Makes a commit on the forge, with the token's owner as its author, and moves no ref. Needs
  /// `signs_commits`.
  virtual SignedCommit sign_commit(const git::Objects& objects, const CommitToSign& wanted);
  /// Throws a forge error if there is no token.
  virtual Access describe_access() = 0;
  /// The page that shows what changed between two tags.
  [[nodiscard]] std::string comparison_url(const std::string& from, const std::string& to) const;
  /// The number in the URL of a pull request's page, and its repository. It asks no server.
  static std::optional<std::pair<std::string, long>> parse_pull_url(std::string_view url);

  // Checks and workflows.

  /// The newest first, where several have one name.
  virtual std::vector<Check> list_checks(const std::string& commit) = 0;
  virtual void post_check(const NewCheck& check) = 0;
  /// These three need `dispatches_workflows`. The list has the newest first.
  virtual std::vector<Check> list_dispatched_runs(const Dispatch& dispatch);
  /// Gives the run's id where the forge tells it.
  virtual std::optional<long> dispatch_workflow(const Dispatch& dispatch,
                                                const std::function<bool()>& took_effect);
  virtual Check get_workflow_run(long id);

  // Releases.

  /// The release of a tag, even if it is a draft.
  virtual std::optional<Release> find_release(const std::string& tag) = 0;
  virtual Release create_release(const NewRelease& wanted) = 0;
  /// Publishes a draft with the notes that it has.
  virtual Release publish_release(const Release& draft, bool latest) = 0;

private:
  virtual std::vector<PullRequest> ask_for_pulls(const PullQuery& query) = 0;
  virtual std::optional<std::vector<PullFile>> ask_for_files(long /*number*/) { return std::nullopt; }
  virtual std::vector<PullCommit> ask_for_commits(long number) = 0;
  virtual bool ask_about_signatures(const std::string& branch) = 0;

  Site site_;
  Capabilities capabilities_;
  std::unique_ptr<Forge> downstream_;
  bool is_downstream_ = false;
  Memo<std::string, std::vector<PullRequest>> open_pulls_;
  Memo<long, std::optional<std::vector<PullFile>>> files_;
  Memo<long, std::vector<PullCommit>> commits_;
  Memo<long, std::vector<Comment>> comments_;
  Memo<std::string, bool> signatures_;
  Memo<std::string, bool> writers_;
};

/// The forge of the site's kind. It makes no request yet.
std::unique_ptr<Forge> connect(Site site, const Environment& environment, Progress& progress);

}  // namespace backhaul::forge
