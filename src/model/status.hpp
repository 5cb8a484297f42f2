#pragma once

#include "model/change.hpp"
#include "util/names.hpp"

/// What history says about a release branch, as plain values. Empty texts are absent values.
namespace backhaul::history {

enum class State { backported, partial, open, owed, excluded, not_requested, not_checked };
inline constexpr Names<State, 7> state_name{
    {"backported", "partial", "open", "owed", "excluded", "not-requested", "not-checked"}};

/// Why a change is `excluded`.
enum class Reason {
  policy,             ///< It is listed under `exclude`.
  reverted,           ///< The source has reverted all of it.
  nothing_to_revert,  ///< It reverts a change that the branch lacks.
  repeated,           ///< Another change has the same patch, and is the one to backport.
  open_elsewhere,     ///< Another change has the same patch, and an open backport.
  empty,              ///< It changes no file.
  path_rules,         ///< The branch's path rules leave nothing of it.
};

/// A later change of the source that reverts or fixes an earlier one, or takes its code out among other work.
struct FollowUp {
  enum class Kind { revert, partial_revert, taken_out, fix };

  Kind kind;
  Change change;
  std::string reland;  ///< After a revert, the change that landed the earlier one again.
};

/// Where one change of the source stands on a branch.
struct ChangeStatus {
  Change change;
  std::string author;
  State state = State::not_requested;
  /// By a label, by an open backport, or as the revert or fix of a change that the branch has.
  bool requested = false;
  /// Nobody asked for it, but an older release line has it, it fixes code from before the branch was cut, or
  /// it takes out a change that the branch has.
  bool suggested = false;
  std::string label;
  std::string evidence;
  std::optional<Reason> left_out;
  git::Oids backports;  ///< The branch's commits that have it, the best first.
  /// Its backports are really another change's: it shares a few lines with them, or repeats that change.
  bool is_coincidence = false;
  bool is_cherry_picked = false;  ///< Whether one of them cites it.
  /// It is `partial` although it was picked: path rules or a merge driver leave out what matters of it.
  bool is_cut_by_rules = false;
  bool has_markers = false;  ///< Its backport left conflict markers on the branch.
  std::optional<long> open_pull;
  std::optional<long> open_exclusion;  ///< The pull request that would exclude it.
  bool has_merged_draft = false;  ///< Its backport stopped at a conflict, and was merged without the rest.
  /// Set if a person closed or reverted its backport, so that it is not made again unless someone asks.
  std::string needs_decision;
  Strings conflicts;  ///< The files in which a pick of it stops today.
  git::Oids reverts;  ///< The source's commits that it reverts.
  std::optional<git::Oid> reverted_on_branch;
  std::optional<git::Oid> reverted_on_source;
  git::Oids fixed_on_source;
  std::vector<FollowUp> missing_follow_ups;  ///< Those that the branch lacks and does not exclude.
  std::string next;                          ///< A command.
  std::string alternative;                   ///< The command that records a decision against `next`.

  [[nodiscard]] bool is_taken_out() const {
    return std::any_of(missing_follow_ups.begin(), missing_follow_ups.end(),
                       [](const FollowUp& later) { return later.kind == FollowUp::Kind::taken_out; });
  }
  /// Whether it stands in the way of a release.
  [[nodiscard]] bool blocks() const {
    return state == State::owed || state == State::open || state == State::not_checked || has_markers ||
           (state == State::partial && requested);
  }
};

/// A change that was made on the branch alone.
struct BranchOnly {
  Change change;
  Strings paths;  ///< Where the source lacks it.
  std::string next;
  std::string alternative;
};

/// A change that was made on an older release line alone, and that this branch lacks.
struct OlderOnly {
  Change change;
  std::string line;
  std::string next;
};

struct BranchStatus {
  std::string name;
  std::string source;
  git::Oid tip;
  std::vector<ChangeStatus> changes;  ///< All that landed on the source since the cut, oldest first.
  /// The open pull requests of `backhaul revert`. Until they land, the branch has what it should not release.
  std::vector<ChangeStatus> open_reverts;
  /// Backports that left conflict markers, and that are of none of `changes`.
  std::vector<ChangeStatus> unsettled;
  std::vector<BranchOnly> branch_only;
  std::vector<OlderOnly> older_only;
  Strings warnings;

  [[nodiscard]] std::vector<ChangeStatus> blockers() const {
    std::vector<ChangeStatus> found;
    for (const auto& change : changes) {
      if (change.blocks()) found.push_back(change);
    }
    append(found, open_reverts);
    append(found, unsettled);
    return found;
  }
};

/// Where a change stands on one branch, and the tags of that branch that have it.
struct Whereabouts {
  std::string branch;
  ChangeStatus status;
  Strings tags;
};

}  // namespace backhaul::history
