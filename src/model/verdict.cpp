#include "model/verdict.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace backhaul {
namespace {

Verdict verdict_without_own_tests(const StepResults& steps) {
  const bool all_ran = any_with(steps, StepStatus::passed, StepKind::verify) &&
                       !any_with(steps, StepStatus::deferred, StepKind::verify) &&
                       !any_with(steps, StepStatus::deferred, StepKind::generate);
  return all_ran && !any_with(steps, StepStatus::failed) ? Verdict::tested : Verdict::untested;
}

/// The references of the changes that have tests, none of which passed in any step.
Strings changes_without_a_pass(const StepResults& steps) {
  std::map<std::string, bool> has_pass;
  for (const auto& step : steps) {
    for (const auto& one : step.cases) {
      if (one.is_own) has_pass[one.change] = has_pass[one.change] || one.has_passed();
    }
  }
  Strings changes;
  for (const auto& [change, passed] : has_pass) {
    if (!passed) changes.push_back(change);
  }
  return changes;
}

}  // namespace

std::string why_tests_did_not_run(const StepResults& steps) {
  if (const Strings changes = changes_without_a_pass(steps); !changes.empty())
    return "none of the tests of " + (changes[0].empty() ? "the change" : summarise(changes)) +
           " ran and passed";
  for (const auto& step : steps) {
    if (std::ranges::any_of(step.cases, &TestCase::is_own)) return "";
  }
  for (const auto& step : steps) {
    const CaseCounts counts = step.counts.value_or(CaseCounts());
    if (counts.skipped > 0 && counts.passed + counts.failed + counts.flaky == 0)
      return "step '" + step.name + "' skipped every test";
  }
  return "";
}

bool has_unreliable_cases(const StepResults& steps) {
  std::set<std::string_view> confirmed;
  std::set<std::string_view> passed;
  for (const auto& step : steps) {
    for (const auto& one : step.cases) {
      if (one.confirms_fix()) confirmed.insert(one.change);
      if (one.has_passed()) passed.insert(one.name);
    }
  }
  const auto is_unreliable = [&](const TestCase& one) {
    const bool may_be_the_one = one.is_own && !passed.contains(one.name) && !confirmed.contains(one.change);
    return may_be_the_one || one.is_old_failure() || one.is_flaky();
  };
  return std::ranges::any_of(
      steps, [&](const StepResult& step) { return std::ranges::any_of(step.cases, is_unreliable); });
}

Verdict verdict_on(const Change& change, const Changes& sources, const StepResults& steps) {
  if (any_with(steps, StepStatus::failed) || any_with(steps, StepStatus::deferred, StepKind::generate))
    return Verdict::untested;
  if (const Strings unproved = changes_without_a_pass(steps);
      has(unproved, "") || has(unproved, change.reference()))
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
