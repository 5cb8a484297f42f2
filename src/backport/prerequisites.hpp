#pragma once

#include "concerns/concerns.hpp"
#include "history/branch_history.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {

struct Needed {
  git::Oids commits;     ///< Oldest first.
  std::string why_none;  ///< Why the search gave up, if it did.
};

/// Whether a change is on its way to the target.
using IsComing = std::function<bool(const Change&)>;

/// The earlier commits on the source that `wanted`, which conflicts, depends on. If some that wrote the
/// contested lines are coming, it is just those. Otherwise picking them and then `wanted` was tried and
/// conflicts nowhere; without any one of them it does, unless the search gave up while checking that.
Needed find_needed(const pick::Context& context, history::BranchHistory& history, const git::Oids& wanted,
                   const IsComing& is_coming);

/// The earlier commits that a candidate needs: to get past its conflict or, if it has none, for the names
/// that it lacks. Why the search gave up, if it did, is added to `warnings`.
git::Oids search_prerequisites(const pick::Context& context, history::BranchHistory& history,
                               const Plan& plan, const Candidate& candidate,
                               const std::vector<concerns::MissingName>& missing, Strings& warnings);

}  // namespace backhaul::backport
