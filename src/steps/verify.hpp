#pragma once

#include "model/change.hpp"
#include "steps/runner.hpp"

namespace backhaul::steps {

/// Runs the branch's verify commands on the runner's commit, up to the first that fails, and gives one result
/// for each verify step. Those that the forge carries out are deferred.
///
/// Each starts from exactly that commit's tree, plus the untracked files that earlier ones built. A step with
/// `tests` gets those that differ from `base`, the target's commit. Cases that fail are tried on `base` too.
/// If nothing new fails, the tests of each of the `sources` are tried without its fix.
StepResults verify(Runner& runner, const git::Oid& base, const Changes& sources);

/// The first verify step that ran and is deferred all the same, and not for its test cases. It may have built
/// other code than the published.
std::optional<std::string> first_doubtful(const StepResults& results);

/// `result` as it counts after the `earlier` steps in its checkout: none passes after a doubtful one.
StepResult counted_after(const StepResults& earlier, StepResult result);

}  // namespace backhaul::steps
