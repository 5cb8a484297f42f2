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

/// `result` as it counts after the `earlier` steps in its checkout. One of those that ran and is deferred all
/// the same may have built other code than the published, so no later step passes.
StepResult counted_after(const StepResults& earlier, StepResult result);

}  // namespace backhaul::steps
