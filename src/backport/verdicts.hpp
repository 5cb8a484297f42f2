#pragma once

#include "history/branch_history.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {

/// What history's verdicts on a plan's changes mean for its backport.

/// A label asks for a change once, and much may have happened since. This drops what the policy excludes,
/// what the source has reverted and what would land twice, and stops the plan if nothing is left. Of what a
/// person asks for by name, it drops only what is open already as another change's backport.
Plan without_unwanted(history::BranchHistory& history, Plan plan, bool is_unattended);

/// Why a plan that was made under `policy` is no longer wanted, if so. `today` is its target in the present
/// policy.
Strings reasons_against(history::BranchHistory& history, git::Origin& origin, const policy::Policy& policy,
                        const policy::Branch& today, const Plan& plan);

/// A concern for each of the changes that an open pull request would exclude.
Concerns check_open_exclusions(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                               const Plan& plan);

/// What came of picking the changes.
enum class Applied { changes_files, changes_nothing, conflicts };

struct Verdicts {
  Concerns concerns;
  Strings warnings;
  bool denies_present = false;  ///< The pick changes nothing, yet it is not true that the target has it.
  bool is_empty = false;        ///< The changes themselves change no file.
};

Verdicts verdicts_on(history::BranchHistory& history, const std::string& target, const Changes& changes,
                     Applied applied, const std::string& source);

}  // namespace backhaul::backport
