#pragma once

#include "steps/step_run.hpp"

namespace backhaul::steps {

/// The hidden files and withheld secrets for lack of which tests may have failed, skipped themselves or not
/// been collected, each with the key of the policy that allows it. Such a run says nothing of those tests.
Strings find_refused_to_cases(const StepRun& run, const workspace::Checkout& checkout);

}  // namespace backhaul::steps
