#include "model/verdict.hpp"

#include <algorithm>

namespace backhaul {
namespace {

Verdict verdict_without_own_tests(const StepResults& steps) {
  const bool all_ran = any_with(steps, StepStatus::passed, StepKind::verify) &&
                       !any_with(steps, StepStatus::deferred, StepKind::verify) &&
                       !any_with(steps, StepStatus::deferred, StepKind::generate);
  return all_ran && !any_with(steps, StepStatus::failed) ? Verdict::tested : Verdict::untested;
}

}  // namespace

Verdict verdict_on(const Change& change, const Changes& sources, const StepResults& steps) {
  if (any_with(steps, StepStatus::failed) || any_with(steps, StepStatus::deferred, StepKind::generate))
    return Verdict::untested;
  const auto confirms = [&](const TestCase& one) {
    return one.confirms_fix() && (sources.size() == 1 || one.change == change.reference());
  };
  const bool is_confirmed = std::ranges::any_of(steps, [&](const StepResult& step) {
    return step.status == StepStatus::passed && std::ranges::any_of(step.cases, confirms);
  });
  return is_confirmed ? Verdict::fix_confirmed : verdict_without_own_tests(steps);
}

Verdict verdict_of(const Changes& sources, const Changes& prerequisites, const StepResults& steps) {
  std::optional<Verdict> lowest;
  for (const auto& change : sources) {
    if (!is_among(change, prerequisites))
      lowest = std::min(lowest.value_or(Verdict::fix_confirmed), verdict_on(change, sources, steps));
  }
  return lowest.value_or(verdict_without_own_tests(steps));
}

}  // namespace backhaul
