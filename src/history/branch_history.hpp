#pragma once

#include "history/assessment.hpp"

namespace backhaul::history {

/// What one branch has of its source, what it was asked for and what it must not get. Every command asks
/// this. A question about one change goes by the same rules as one about all, but reads only that change's
/// files.
class BranchHistory {
public:
  /// Without `forge`, history alone is known.
  BranchHistory(Comparison comparison, std::optional<ForgeAccess> forge);
  BranchHistory(const BranchHistory&) = delete;
  BranchHistory& operator=(const BranchHistory&) = delete;

  [[nodiscard]] const git::Oid& tip() const { return comparison_.base; }

  /// Every change since the branch was cut, or those of one milestone. Throws a git error if the clone cannot
  /// get that history.
  BranchStatus status(const std::string& milestone = "");

  /// Where each commit of a change stands, for a caller that is about to pick it. A commit may also be from
  /// before the branch was cut, or from another branch than the source. If a pick is all that is left to do,
  /// the state need not say whether it was requested.
  const std::vector<ChangeStatus>& about(const Change& change);
  /// The same with all that the forge knows, so that the states are those of `status`.
  std::vector<ChangeStatus> locate(const Change& change);
  /// The exclusions of what a change brings along, as the merge of their feature branch does.
  Finding<std::vector<policy::Exclusion>> excluded_within(const Change& change);
  /// Whether the branch has a commit, or as much of it as a cherry-pick brought.
  bool has_picked(const git::Oid& commit);

  /// Whether a backport of a pull request was merged or closed. It reads no history.
  PastBackport past_backport(long number) {
    return reader_ ? reader_->past_backport(number) : PastBackport::none;
  }
  /// The open pull request that says it backports a change. It reads no history.
  std::optional<long> open_backport(const Change& change);
  /// What is known of a labelled pull request without asking the forge about it: one status for each of its
  /// commits on the source, and none if it has none since the cut. Absent if only the forge can tell which
  /// they are.
  std::optional<std::vector<ChangeStatus>> about_listed(const forge::ListedPull& listed);

private:
  /// All that has been read since the cut.
  struct SinceCut {
    SinceCut(const Comparison& comparison, const git::Oid& last, const git::Oids& cut,
             const git::Oids& stacks)
        : both(comparison, last, cut, stacks) {}

    Divergence both;
    Records records;
    std::optional<Presences> presences;
    std::set<size_t> read_for;
    bool has_read_all = false;
  };

  git::Oid source_tip(const git::Oid& fallback);
  SinceCut& since_cut(const git::Oid& fallback_tip);
  void require_history();
  bool unfold_stack(const PullRequest& pull);
  bool unfold_stacks(const std::map<size_t, ChangeStatus>& statuses);
  void read_all(RecordReader::Unnamed unnamed);
  void read_some(const std::set<size_t>& changes);
  std::map<size_t, ChangeStatus> judge(const std::set<size_t>& changes, Owed owed);
  std::set<size_t> entries_of(const Change& change);
  std::vector<ChangeStatus> look_up(const Change& change, Owed owed);
  std::optional<ChangeStatus> judge_apart(const Change& change, const git::Oid& commit, const git::Oid& last,
                                          Owed owed);
  std::vector<ChangeStatus> judge_from_other_branch(const PullRequest& pull, Strings& warnings);
  bool is_on_source(const git::Oid& commit);

  Comparison comparison_;
  std::optional<RecordReader> reader_;
  Trials trials_{comparison_};
  git::Oids stacks_;  ///< The merges that are known to have landed a stack of pull requests.
  std::set<long> asked_if_stack_;
  std::unique_ptr<SinceCut> since_cut_;
  std::map<git::Oids, std::vector<ChangeStatus>> answers_;
};

}  // namespace backhaul::history
