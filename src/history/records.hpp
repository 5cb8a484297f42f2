#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "history/divergence.hpp"

namespace backhaul::history {

/// A merged pull request into the branch.
struct MergedBackport {
  std::string merge_commit;
  std::set<size_t> changes;  ///< Those that it backports for certain.
  bool has_marker = false;
};

/// What the forge knows of the source's entries, by their places. Offline, all but `reverts_older` and
/// `doubts` is empty.
struct Records {
  struct OpenBackport {
    long number = 0;
    std::string how_to_view;
    std::string how_to_close;
    bool is_by_patch = false;  ///< It names other commits, so a pick would not take it for its own.
  };

  bool are_known = false;
  std::map<size_t, std::string> labels;
  std::map<size_t, OpenBackport> open_backports;
  std::map<size_t, std::string> closed_backports;  ///< What became of the last one, in words.
  std::map<size_t, std::string>
      merged_drafts;  ///< Which commits a conflict draft was merged without, in words.
  std::vector<MergedBackport> merged_backports;
  std::map<std::string, size_t>
      squashed_commits;                       ///< The commits that pull requests had before they were merged.
  std::map<size_t, std::string> doubts;       ///< Why the commits that bear on one cannot be found.
  std::map<size_t, bool> reverts_older;       ///< What the lines say of those with `may_revert_older`.
  std::vector<PullRequest> merged_elsewhere;  ///< Labelled, and merged into a feature branch.
  std::map<long, std::set<size_t>> entries_of_pull;
  Strings warnings;
};

/// `merged` means whole, and counts for more than another backport that was closed.
enum class PastBackport { none, closed, merged };

/// How history reaches the forge.
struct ForgeAccess {
  forge::Forge& forge;
  git::Clone& clone;
  std::string push_repository;
};

/// Ties what the forge knows to the entries of the source. It asks each question once.
class RecordReader {
public:
  /// Whether to ask the forge about each pull request that no subject names, such as a rebased one.
  enum class Unnamed { ask, leave };

  RecordReader(const Comparison& comparison, ForgeAccess access)
      : comparison_(comparison), access_(std::move(access)) {}

  void read_labels(Log& source, Unnamed unnamed, Records& records);
  /// Asks only about those that the reverts and fixes around these changes name. False if it found none.
  bool read_named(Log& source, const std::set<size_t>& changes, Records& records);
  /// Asks whose the numbers are by which these changes are excluded, or name what they fix or revert. True if
  /// that took a number from an entry or gave it back.
  bool check_numbers(Log& log, const std::set<size_t>& changes, Unnamed unnamed = Unnamed::ask);
  /// Gives excluded pull requests' numbers to their commits, where a rebase merge left none. That costs a
  /// request for each that no subject names.
  void read_excluded(Divergence& both);
  /// The commits of an excluded pull request, if it went into a feature branch and neither history names it.
  git::Oids commits_in_feature_branch(const Divergence& both, const policy::Exclusion& exclusion);
  void read_open_backports(const Log& source, Records& records) const;
  void read_past_backports(const Divergence& both, Records& records);
  /// What became of the backports of a pull request that are no longer open. It needs no history.
  PastBackport past_backport(long number);

  /// The entries of a pull request that a search listed. It gives them its number.
  std::set<size_t> entries_of(Log& source, const forge::ListedPull& listed, Unnamed unnamed,
                              Records& records);
  /// Whether it was merged too early to be among the source's entries.
  [[nodiscard]] bool is_older(const Log& source, const forge::ListedPull& listed) const;
  /// What a merged pull request landed. Throws a refusal if that is in doubt.
  [[nodiscard]] Change change_of(const PullRequest& pull) const;
  /// Whether it was merged into another branch than the source or a release branch, and is no backport.
  [[nodiscard]] bool is_from_feature_branch(const PullRequest& pull) const;
  /// Whether a later pull request merged the branch that it went into.
  [[nodiscard]] bool has_merged_base_of(const PullRequest& pull) const;

  [[nodiscard]] forge::Forge& forge() const { return access_.forge; }
  [[nodiscard]] std::vector<PullRequest> open_pulls() const {
    return forge().downstream().open_pulls(comparison_.branch.target().branch);
  }
  [[nodiscard]] bool is_trusted(const PullRequest& pull) const;
  [[nodiscard]] git::Oids heads_of_open_backports() const;

private:
  using Labelled = std::map<std::string, std::vector<forge::ListedPull>>;  ///< By label.

  const Labelled& labelled();
  const std::vector<PullRequest>& closed_pulls();
  const PullRequest* find_unnamed(const Divergence& both, const policy::Exclusion& exclusion);
  void settle_number(Log& log, const forge::ListedPull& listed);
  /// False if it stays in doubt, because the forge is failing.
  bool try_to_settle_number(Log& log, const forge::ListedPull& listed);
  void read_squashed_commits(const Divergence& both, Records& records) const;
  std::set<size_t> entries_of_merged(const Log& source, const PullRequest& pull, Records& records) const;

  const Comparison& comparison_;
  ForgeAccess access_;
  std::optional<std::vector<PullRequest>> closed_pulls_;
  std::map<long, PastBackport> past_backports_;
  std::optional<Labelled> labelled_;
  std::map<long, std::optional<PullRequest>> excluded_pulls_;
  std::map<long, std::optional<forge::ListedPull>> issues_;
  bool is_forge_failing_ = false;
  bool are_dates_right_ = true;  ///< Until a commit that was in doubt for its date alone is borne out.
};

/// The commit with this id, which may be abbreviated, and whose parent the clone then has too. Empty if there
/// is none. Without a `reader`, only the clone is asked.
git::Oids fetch_commit(const Comparison& comparison, const std::string& id, const RecordReader* reader);

/// Some projects push a pull request's commits themselves, and close it with `Closes #1` in one of them.
/// These are the entries of such a pull request.
std::set<size_t> find_pushed_entries(const Log& source, forge::Forge& forge, long number);

/// The label of a pull request that asks for the comparison's branch; empty if none does.
std::string label_for_branch(const Comparison& comparison, const Strings& labels);

}  // namespace backhaul::history
