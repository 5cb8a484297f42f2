#pragma once

#include "history/history.hpp"

namespace backhaul::history {

enum class State { backported, partial, open, owed, excluded, not_requested };
inline constexpr Names<State, 6> state_name{
    {"backported", "partial", "open", "owed", "excluded", "not-requested"}};

/// Where one change of the source stands on a branch. Empty texts are absent values.
struct ChangeStatus {
  Change change;
  std::string author;
  State state = State::not_requested;
  bool requested = false;  ///< By a label, by an open backport, or as the revert or fix of a backport.
  std::string evidence;
  git::Oids backports;      ///< The branch's commits that hold it.
  bool incidental = false;  ///< Less than half of it came along with other work, which does not name it.
  std::optional<long> open_pull;
  std::optional<git::Oid> reverted_on_branch;
  std::optional<git::Oid> reverted_on_source;
  git::Oids fixed_on_source;
  std::string next;  ///< A command.

  /// Whether it stands in the way of a release.
  [[nodiscard]] bool blocks() const {
    return state == State::owed || state == State::open || (state == State::partial && requested);
  }
};

/// A change that was made on the branch alone.
struct BranchOnly {
  Change change;
  Strings paths;  ///< Where the source lacks it.
  std::string next;
};

struct BranchStatus {
  std::string name;
  std::string source;
  git::Oid tip;
  std::vector<ChangeStatus> changes;  ///< All that landed on the source since they parted, oldest first.
  std::vector<BranchOnly> branch_only;
  Strings warnings;

  [[nodiscard]] std::vector<ChangeStatus> blockers() const;
};

/// What GitHub knows, by the number of the source's landing.
struct Requests {
  bool known = false;  ///< False offline.
  std::map<size_t, std::string> labels;
  std::map<size_t, long> open_pulls;
  std::multimap<git::Oid, std::string> cited;  ///< As `Matcher` takes it.
};

BranchStatus assess(const git::Repository& repo, const Divergence& divergence, const policy::Policy& policy,
                    const std::string& source, const std::string& branch, const Requests& requests);

}  // namespace backhaul::history
