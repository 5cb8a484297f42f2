#pragma once

#include "steps/runner.hpp"

namespace backhaul::steps {

/// Runs the branch's verify commands on the runner's commit, up to the first that fails, and gives one result
/// for each verify step. Those that the forge carries out are deferred.
///
/// Each starts from exactly that commit's tree, plus the untracked files that earlier ones built. A step with
/// `tests` gets those that differ from `base`, the target's commit. If nothing fails, it is then tried on
/// `base` plus those files and their helpers. With `last`, the steps after the one of that name are left out.
StepResults verify(Runner& runner, const git::Oid& base, const std::string& last = "");

/// The first verify step that ran and is deferred all the same. It may have built other code than the
/// published.
std::optional<std::string> first_doubtful(const StepResults& results);

/// `result` as it counts after the `earlier` steps in its checkout: none passes after a doubtful one.
StepResult counted_after(const StepResults& earlier, StepResult result);

}  // namespace backhaul::steps
