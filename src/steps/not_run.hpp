#pragma once

#include "model/step_result.hpp"
#include "policy/policy.hpp"

/// The results of steps that did not run.
namespace backhaul::steps {

inline StepResult skipped(const policy::Step& step, StepKind kind, const std::string& why) {
  return {.name = step.name, .kind = kind, .status = StepStatus::skipped, .detail = why};
}

inline StepResult skipped_after_failure(const policy::Step& step, StepKind kind = StepKind::verify) {
  return skipped(step, kind, "an earlier step failed");
}

inline StepResult deferred(const policy::Step& verify_step, const std::string& why) {
  return {.name = verify_step.name, .status = StepStatus::deferred, .detail = why};
}

inline StepResult deferred_to_ci(const policy::Step& verify_step) {
  return deferred(verify_step, "it runs in the repository's CI, once the branch is pushed");
}

}  // namespace backhaul::steps
