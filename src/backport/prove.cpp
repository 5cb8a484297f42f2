#include "backport/prove.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/verdict.hpp"

namespace backhaul::backport {

class Prover {
public:
  static Proof proof_of(const Verification& verification, bool is_complete) {
    return {verification.tree, is_complete};
  }
};

namespace {

/// With a matrix, a step has one result for each entry, and all of them count.
bool has_passed(const Verification& verification, const std::string& name) {
  bool seen = false;
  for (const auto& step : verification.steps) {
    if (step.kind != StepKind::verify || step.name != name) continue;
    const bool ran_on_other_files =
        !step.modified.empty() || (!step.tree.empty() && step.tree != verification.tree.hex());
    if (step.status != StepStatus::passed || ran_on_other_files) return false;
    seen = true;
  }
  return seen;
}

/// A step with `tests` has nothing to say about a change without any, but it cannot be the only one.
bool have_all_passed(const policy::Steps& wanted, const Verification& verification) {
  if (verification.was_skipped && !(wanted.generate.empty() && wanted.format.empty() && wanted.api.empty()))
    return false;
  const StepResults& results = verification.steps;
  const auto is_settled = [&](const policy::Step& step) {
    const auto was_skipped = [&](const StepResult& result) {
      return result.name == step.name && result.status == StepStatus::skipped;
    };
    return has_passed(verification, step.name) ||
           (!step.tests.empty() && std::ranges::any_of(results, was_skipped));
  };
  return !any_with(results, StepStatus::deferred) && !has_unreliable_cases(results) &&
         why_tests_did_not_run(results).empty() && std::ranges::all_of(wanted.verify, is_settled) &&
         (wanted.verify.empty() || any_with(results, StepStatus::passed, StepKind::verify));
}

}  // namespace

Proved prove(const policy::Steps& steps, const Strings& required, const Verification& verification) {
  if (verification.has_failed()) return {.why_not = "a step failed"};
  if (verification.awaits_generator()) return {.why_not = "a generator could not run"};
  // A branch with verify steps of its own is not held to the names of another's.
  for (const auto& step : steps.verify) {
    if (has(required, step.name) && !has_passed(verification, step.name))
      return {.why_not = fmt::format("the required step '{}' has not passed", step.name)};
  }
  return {Prover::proof_of(verification, have_all_passed(steps, verification))};
}

Proved prove_release(policy::Steps steps, const Verification& verification) {
  // With --no-steps, a person answers for the tests.
  std::erase_if(steps.verify,
                [&](const policy::Step& step) { return verification.was_skipped || !step.tests.empty(); });
  Strings required;
  for (const auto& step : steps.verify) required.push_back(step.name);
  return prove({.verify = steps.verify}, required, verification);
}

}  // namespace backhaul::backport
