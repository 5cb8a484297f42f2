#include "model/step_result.hpp"

#include <algorithm>

namespace backhaul {

bool any_with(const StepResults& results, StepStatus status) {
  return std::any_of(results.begin(), results.end(),
                     [&](const StepResult& result) { return result.status == status; });
}

bool any_with(const StepResults& results, StepStatus status, StepKind kind) {
  return std::any_of(results.begin(), results.end(), [&](const StepResult& result) {
    return result.status == status && result.kind == kind;
  });
}

}  // namespace backhaul
