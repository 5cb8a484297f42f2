#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/change.hpp"
#include "model/status.hpp"

namespace backhaul::backport {

/// Where every change of the source stands on a branch; with `milestone`, only that milestone's. Online,
/// labels and open pull requests say what is requested. Offline, when `forge` is null, only history does.
history::BranchStatus branch_status(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                                    const std::string& branch, const std::string& milestone = "");

/// The same for several branches, each with the fixes that it lacks and an older release line has.
std::vector<history::BranchStatus> branch_statuses(git::Clone& clone, const policy::Policy& policy,
                                                   forge::Forge* forge, const Strings& branches,
                                                   const std::string& milestone);

/// What the repository's labels ask for beyond the policy.
struct StrayLabels {
  Strings branches;  ///< They exist, so the bot serves them, but the policy does not list them.
  Strings warnings;  ///< About labels that name no branch.
};

StrayLabels find_stray_labels(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge);

/// Where one change stands on each of these branches.
std::vector<history::Whereabouts> locate(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                                         const Change& change, const Strings& branches);

}  // namespace backhaul::backport
