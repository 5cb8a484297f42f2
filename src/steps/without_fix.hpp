#pragma once

#include <span>

#include "steps/tested_step.hpp"

namespace backhaul::steps {

/// Runs those cases again on the runner's build of the backport, until each has passed the step's `runs`
/// times or has failed.
void repeat_with_fix(Runner& runner, TestedStep& tested, const Strings& names);

/// Runs a step with `tests` on what each change was applied to, plus that change's tests. Of the `earlier`
/// steps, those without `tests` run first, as the build. `whole` is the backport as one change, for a step
/// with no report.
void try_without_fix(Runner& runner, const Part& whole, std::span<const TestedStep> earlier,
                     TestedStep& tested);

}  // namespace backhaul::steps
