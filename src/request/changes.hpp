#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/change.hpp"

namespace backhaul::request {

/// Finds the commits behind the pull requests, commits and ranges that people name. It needs no policy, so
/// it can work while the policy is still being fetched.
class ChangeReader {
public:
  /// `forge` is null offline.
  ChangeReader(git::Clone& clone, forge::Forge* forge) : clone_(clone), forge_(forge) {}

  /// The changes that `words` name, in landing order, on their way to `targets` or to those of their labels.
  /// Offline, pull requests are looked for in the history of the branch `source`.
  Changes read(const Strings& words, const Strings& targets, const std::string& source = "");

  /// The same for what goes into the policy. A commit that was named as such keeps the number in its subject
  /// only if the forge bears that out.
  Changes read_exactly(const Strings& words, const Strings& targets, const std::string& source);

  /// The number in `123`, `#123` or a pull request's URL. A URL of another repository is a usage error.
  std::optional<long> pull_number(const std::string& word);

  /// Reads pull requests from the forge while git lists the remote's branches.
  std::vector<PullRequest> read_pulls(const std::vector<long>& numbers);

  /// Starts to get what the backport of a merged pull request will need, and returns. Without `targets` it
  /// goes by the wording of the labels; a wrong guess only costs a second fetch.
  void look_ahead(const PullRequest& pull, const Strings& targets);

  /// What merged pull requests landed. One fetch brings their commits and the tips of `targets`, while the
  /// forge is asked for all else that a pick needs.
  Changes landed(const std::vector<PullRequest>& pulls, const Strings& targets = {});

  /// A commit, or each first-parent commit of `A..B`.
  Changes named_commits(const std::string& revision);

  /// A commit with its pull request, if it is all that one landed, so that metadata is copied from it.
  Change with_pull(Change change);

  /// The word for `read` that means a change of the history: its number, unless the forge says that
  /// no such pull request landed it.
  std::string word_for(const Change& listed);

  /// Those with which a pull request that was closed, and not merged, reached its base. Usually there are
  /// none.
  git::Oids pushed_commits(const PullRequest& pull);

private:
  void require_one_commit(const std::string& word, Strings others, const std::string& source);
  git::Oid commit_named(const std::string& revision);
  void ask_forge_ahead(const std::vector<PullRequest>& pulls, const Strings& targets);

  git::Clone& clone_;
  forge::Forge* forge_;
  std::future<void> asking_;
};

}  // namespace backhaul::request
