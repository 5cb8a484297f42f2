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
  return std::nullopt;
}

}  // namespace

Readiness readiness_of(const policy::Policy& policy, const Options& options, const Result& result,
                       bool by_person) {
  // A branch with verify steps of its own is not held to the names of another's.
  Strings required;
  bool proved = !any_with(result.steps, StepStatus::deferred);
  for (const auto& step : policy.branch(result.target).steps.verify) {
    if (has(policy.pull_request.require, step.name)) required.push_back(step.name);
    proved = proved && has_passed(result.steps, step.name);
  }
  Readiness readiness{why_held_back(required, result, by_person)};
  readiness.draft = readiness.held_back || options.draft || policy.pull_request.draft;
  readiness.auto_merge = policy.pull_request.auto_merge != policy::AutoMerge::off && !readiness.draft &&
                         result.status == Status::clean && proved;
  return readiness;
}

}  // namespace backhaul::backport
