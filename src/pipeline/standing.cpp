#include "pipeline/standing.hpp"

#include <fmt/format.h>

namespace backhaul::pipeline {
namespace {

/// With a matrix, a step has one result for each entry, and all of them count.
bool has_passed(const steps::Results& results, const std::string& name) {
  bool seen = false;
  for (const auto& step : results) {
    if (step.kind != steps::Kind::verify || step.name != name) continue;
    if (step.status != steps::Status::passed) return false;
    seen = true;
  }
  return seen;
}

std::optional<std::string> why_held_back(const Strings& required, const Job& job) {
  const report::Result& result = job.result;
  if (result.status == report::Status::conflict) return "it has conflict markers";
  if (result.status == report::Status::failed) return "a step failed";
  if (steps::any_with(result.steps, steps::Status::deferred, steps::Kind::generate))
    return "a generator could not run";
  for (const auto& name : required) {
    if (!has_passed(result.steps, name)) return fmt::format("the required step '{}' has not passed", name);
  }
  if (result.status == report::Status::resolved && !job.by_person &&
      !steps::any_with(result.steps, steps::Status::passed, steps::Kind::verify)) {
    return "conflicts were settled and no verify step has passed";
  }
  return std::nullopt;
}

}  // namespace

Standing standing_of(const policy::Policy& policy, const Options& options, const Job& job) {
  // A branch with verify steps of its own is not held to the names of another's.
  Strings required;
  bool proved = !steps::any_with(job.result.steps, steps::Status::deferred);
  for (const auto& step : policy.branch(job.result.target).steps.verify) {
    if (has(policy.pull_request.require, step.name)) required.push_back(step.name);
    proved = proved && has_passed(job.result.steps, step.name);
  }
  Standing standing{why_held_back(required, job)};
  standing.draft = standing.held_back || options.draft || policy.pull_request.draft;
  standing.auto_merge = policy.pull_request.auto_merge != policy::AutoMerge::off && !standing.draft &&
                        job.result.status == report::Status::clean && proved;
  return standing;
}

}  // namespace backhaul::pipeline
