#pragma once

#include "saved/paused_state.hpp"

namespace backhaul::saved {

/// A backport that `--local` left on a branch of the clone, as it was made and proved.
struct LocalBackport {
  PausedState state;
  git::Oid tree;                 ///< The tree that `steps` are about.
  StepResults steps;             ///< Of generators, formatters and verify commands.
  std::optional<Repair> repair;  ///< Its attempts and its explanation, if a repair finished it.
};

/// Keeps what `backhaul publish BRANCH` needs, under the repository's git folder.
void save_local_backport(const git::Repository& repo, const policy::Policy& policy, const Options& options,
                         const Backport& backport);

/// Throws a usage error if backhaul did not make that branch.
LocalBackport load_local_backport(const git::Repository& repo, const std::string& branch);

}  // namespace backhaul::saved
