#pragma once

#include "model/backport.hpp"
#include "model/options.hpp"

namespace backhaul::request {

/// The name that the policy's template gives a backport's branch.
std::string branch_name_for(const policy::PullRequestOptions& templates, const std::string& target,
                            const Changes& changes);

/// The name of the branch of a target's roll-up.
std::string roll_up_branch(const policy::PullRequestOptions& templates, const std::string& target);

/// `plan` with the title and the description that the policy's templates give its sources. For a
/// change that goes from an older line to a newer one, the word "backport" in them becomes "forward port".
Plan with_title(const policy::Policy& policy, Plan plan);

/// The command that takes a person, in any clone, to where this backport stopped.
std::string reproduce_command(const Settings& settings, const Options& options, const Plan& plan);

}  // namespace backhaul::request
