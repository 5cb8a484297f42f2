#pragma once

#include "git/clone.hpp"
#include "history/branch_history.hpp"
#include "pick/attempt.hpp"

namespace backhaul::backport {

/// The history of each branch, read once in a run.
class Histories {
public:
  /// `forge` gives null offline. It is asked when the first branch is.
  Histories(git::Clone& clone, const policy::Policy& policy, std::function<forge::Forge*()> forge)
      : clone_(clone), policy_(policy), forge_(std::move(forge)) {}
  Histories(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge)
      : Histories(clone, policy, [forge] { return forge; }) {}

  /// Valid until the branch is asked for again after it has moved.
  history::BranchHistory& of(const Target& target);

  /// For after the source has moved.
  void forget() { histories_.clear(); }

  /// `context`, for picking `sources`, with what history knows.
  pick::Context inform(pick::Context context, const Changes& sources);

private:
  git::Clone& clone_;
  const policy::Policy& policy_;
  std::function<forge::Forge*()> forge_;
  std::map<std::string, history::BranchHistory> histories_;
};

}  // namespace backhaul::backport
