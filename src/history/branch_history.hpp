#pragma once

#include "history/assessment.hpp"
#include "history/glance.hpp"

namespace backhaul::history {

/// How hard to look for one change.
enum class Look {
  quick,     ///< Read the history since the branches parted only if a `Glance` finds a reason to.
  thorough,  ///< Read it in any case, as when a pick conflicts.
};

/// What one branch has of its source, what it was asked for and what it must not get. Every command asks
/// this. A question about one change goes by the same rules as one about all, but reads only that change's
/// files.
class BranchHistory {
public:
  /// Without `forge`, history alone is known.
  BranchHistory(Comparison comparison, std::optional<ForgeAccess> forge, TryPick try_pick);
  BranchHistory(const BranchHistory&) = delete;
  BranchHistory& operator=(const BranchHistory&) = delete;

  [[nodiscard]] const git::Oid& tip() const { return comparison_.tip; }

  /// Every change since the branches parted. Throws a git error if the clone cannot get that history.
  BranchStatus status();
  /// The same for the pull requests of one milestone.
  BranchStatus status_of_milestone(const std::string& title);

  /// Where each commit of a change stands, for a caller that is about to pick it. A commit may also be from
  /// before the branch was cut, or from another branch than the source.
  std::vector<ChangeStatus> about(const Change& change, Look look);
  /// The same with all that the forge knows, so that the states are those of `status`.
  std::vector<ChangeStatus> locate(const Change& change);
  /// The branch's commit that holds all that a pick of one commit of a change can bring.
  std::optional<git::Oid> holder_of(const Change& change, const git::Oid& commit, Look look);

  /// The branch's commit that was cherry-picked from a commit, in whole or in part, and has not been
  /// reverted.
  std::optional<git::Oid> pick_of(const git::Oid& commit);

  /// Whether a backport of a pull request was merged or closed. It reads no history.
  PastBackport past_backport(long number);
  /// What is known of a labelled pull request without asking the forge about it: one status for each of its
  /// landings, and none if it has none since the cut. Absent if only the forge can tell which they are.
  std::optional<std::vector<ChangeStatus>> about_listed(const forge::ListedPull& listed);

private:
  enum class Gaps { refuse, accept };

  git::Oid source_tip(const git::Oid& fallback);
  Divergence& divergence(Gaps gaps, const git::Oid& fallback_tip);
  [[nodiscard]] History history_at_hand(const git::Oid& last, const git::Oids& known) const;
  bool unfold_stack(const PullRequest& pull);
  bool unfold_stacks(const std::map<size_t, ChangeStatus>& statuses);
  void read_all(Gaps gaps, RecordReader::Unnamed unnamed);
  void read_some(const std::set<size_t>& changes);
  std::map<size_t, ChangeStatus> judge(const std::set<size_t>& changes, Assessment::Owed owed);
  std::set<size_t> landings_of(const Change& change);
  std::vector<ChangeStatus> look_up(const Change& change, Assessment::Owed owed);
  bool is_from_before_the_cut(const Change& change);
  const ChangeStatus& judge_alone(const git::Oid& commit);
  [[nodiscard]] ChangeStatus judge_unknown(const Change& change, const git::Oid& commit) const;

  Comparison comparison_;
  std::optional<RecordReader> reader_;
  TryPick try_pick_;
  Glance glance_{comparison_};
  Records records_;
  git::Oids stacks_;  ///< The merges that are known to have landed a stack of pull requests.
  std::set<long> asked_if_stack_;
  std::optional<Divergence> divergence_;
  std::optional<Matcher> matcher_;
  bool has_read_all_ = false;
  std::set<size_t> read_for_;
  std::map<git::Oids, std::vector<ChangeStatus>> looked_up_;
  std::map<git::Oid, ChangeStatus> judged_alone_;
};

}  // namespace backhaul::history
