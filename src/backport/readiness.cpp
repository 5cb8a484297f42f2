#include "backport/readiness.hpp"

#include <fmt/format.h>

namespace backhaul::backport {
namespace {

/// With a matrix, a step has one result for each entry, and all of them count.
bool has_passed(const StepResults& results, const std::string& name) {
  bool seen = false;
  for (const auto& step : results) {
    if (step.kind != StepKind::verify || step.name != name) continue;
    if (step.status != StepStatus::passed) return false;
    seen = true;
  }
  return seen;
}

std::optional<std::string> why_held_back(const Strings& required, const Result& result, bool by_person) {
  if (result.status == Status::conflict) return "it has conflict markers";
  if (result.status == Status::failed) return "a step failed";
  if (any_with(result.steps, StepStatus::deferred, StepKind::generate)) return "a generator could not run";
  for (const auto& name : required) {
    if (!has_passed(result.steps, name)) return fmt::format("the required step '{}' has not passed", name);
  }
  if (result.status == Status::resolved && (!by_person || has_repair(result.resolutions)) &&
      !any_with(result.steps, StepStatus::passed, StepKind::verify)) {
    return "conflicts were settled and no verify step has passed";
  }
  if (!result.concerns.empty() && !any_with(result.steps, StepStatus::passed, StepKind::verify))
    return "it has concerns and no verify step has passed";
  return std::nullopt;
}

/// Whether the policy's steps all vouch for the result. A step with `tests` has nothing to say about a change
/// without any, but it cannot be the only one.
bool is_proved(const policy::Steps& wanted, const Options& options, const StepResults& results) {
  if (options.no_steps && !(wanted.generate.empty() && wanted.format.empty() && wanted.api.empty()))
    return false;
  const auto is_settled = [&](const policy::Step& step) {
    const auto was_skipped = [&](const StepResult& result) {
      return result.name == step.name && result.status == StepStatus::skipped;
    };
    return has_passed(results, step.name) ||
           (!step.tests.empty() && std::any_of(results.begin(), results.end(), was_skipped));
  };
  return !any_with(results, StepStatus::deferred) &&
         std::all_of(wanted.verify.begin(), wanted.verify.end(), is_settled) &&
         (wanted.verify.empty() || any_with(results, StepStatus::passed, StepKind::verify));
}

}  // namespace

Readiness readiness_of(const policy::Policy& policy, const Options& options, const Result& result,
                       bool by_person) {
  // A branch with verify steps of its own is not held to the names of another's.
  Strings required;
  const policy::Steps wanted = policy.branch(result.target).steps;
  for (const auto& step : wanted.verify) {
    if (has(policy.pull_request.require, step.name)) required.push_back(step.name);
  }
  Readiness readiness{why_held_back(required, result, by_person)};
  readiness.draft = readiness.held_back || options.draft || policy.pull_request.draft;
  readiness.auto_merge = policy.pull_request.auto_merge != policy::AutoMerge::off && !readiness.draft &&
                         result.status == Status::clean && result.concerns.empty() &&
                         is_proved(wanted, options, result.steps);
  if (readiness.auto_merge && wanted.verify.empty())
    readiness.auto_merge_note =
        "auto-merge is on although no verify step has tested this; the policy has none";
  // What such a step built and tested may not be what is published.
  for (const auto& step : result.steps) {
    if (!readiness.auto_merge || step.modified.empty()) continue;
    readiness.auto_merge = false;
    readiness.auto_merge_note =
        fmt::format("auto-merge is off, because step '{}' changed {}; make it a `format` or `generate` step",
                    step.name, summarise(step.modified));
  }
  return readiness;
}

}  // namespace backhaul::backport
