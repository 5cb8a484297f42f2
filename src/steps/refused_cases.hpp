#pragma once

#include "steps/step_run.hpp"

namespace backhaul::steps {

/// The hidden files and withheld secrets that may be why cases failed or skipped themselves, each with the
/// key of the policy that allows it. Such cases say nothing of the backport.
Strings find_refused_to_cases(const StepRun& run, const workspace::Checkout& checkout);

}  // namespace backhaul::steps
