#include "backport/prove.hpp"

#include <fmt/format.h>

#include "steps/api_guard.hpp"
#include "steps/not_run.hpp"

namespace backhaul::backport {
namespace {

/// Adds a failed step if the proof's tree removes a public name and nobody allowed that.
Proof guard_api(const git::Objects& objects, const policy::Policy& policy, const Options& options,
                const Plan& plan, const git::Oid& base_tree, Proof proof) {
  const auto rules = policy.branch(plan.target).steps.api;
  if (rules.empty()) return proof;
  proof.api = steps::compare_api(objects, rules, base_tree, proof.tree);
  const std::string& label = policy.pull_request.allow_api_removal_label;
  const auto pulls = pulls_of(plan.sources);
  bool allowed = options.allow_api_removal;
  for (const auto& pull : pulls) allowed = allowed || has_ignoring_case(pull.labels, label);
  StepResult step{.name = "api", .kind = StepKind::api, .status = StepStatus::passed};
  if (!proof.api.removed.empty()) {
    const std::string by_label = pulls.empty() ? "" : fmt::format("the label '{}' or ", label);
    step.detail = fmt::format("it removes {}; {}", summarise(proof.api.removed, 20),
                              allowed ? "that was allowed" : by_label + "--allow-api-removal allows that");
    if (!allowed) step.status = StepStatus::failed;
  } else if (proof.api.added.empty() && !steps::finds_names(objects, rules, base_tree)) {
    step.status = StepStatus::skipped;
    step.detail = "its rules find no public name on the target";
  }
  proof.steps.push_back(step);
  if (!proof.api.displaced.empty()) {
    proof.warnings.push_back(
        "these public names were removed from a file, although another file has the same name: " +
        summarise(proof.api.displaced, 20));
  }
  return proof;
}

}  // namespace

Proof prove(const git::Objects& objects, const policy::Policy& policy, const Options& options,
            const Plan& plan, const Candidate& candidate, StepSource& steps) {
  const bool hands_off = !options.hand_off.empty();
  Proof proof{candidate.work.head, objects.tree_of(candidate.work.head)};
  if (!options.no_steps) {
    if (hands_off && options.stop_after == Stage::compose) return proof;
    proof = steps.regenerate(plan, candidate);
    if (hands_off && proof.awaits_generator()) return proof;  // `verify` runs it.
  }
  proof.stop = stop_if_unchanged(objects, plan.target, candidate, proof);
  if (proof.stop || options.no_steps) return proof;
  if (!proof.has_failed())
    proof = guard_api(objects, policy, options, plan, objects.tree_of(candidate.base), proof);
  if (hands_off) return proof;
  if (!proof.has_failed()) {
    append(proof.steps, steps.verify(candidate.base, proof.head));
    return proof;
  }
  for (const auto& step : policy.branch(plan.target).steps.verify)
    proof.steps.push_back(steps::skipped_after_failure(step));
  return proof;
}

Result with_proof(Result result, const Proof& proof) {
  result.head = proof.stop || proof.head == result.base ? std::nullopt : std::optional(proof.head);
  append(result.steps, proof.steps);
  result.api = proof.api;
  for (const auto& warning : proof.warnings) add_once(result.warnings, warning);
  if (proof.has_failed()) result.status = Status::failed;
  return stopped(std::move(result), proof.stop);
}

std::optional<Stop> stop_if_unchanged(const git::Objects& objects, const std::string& target,
                                      const Candidate& candidate, const Proof& proof) {
  if (proof.has_failed() || proof.tree != objects.tree_of(candidate.base)) return std::nullopt;
  if (proof.awaits_generator()) {
    return Stop{
        Status::failed, "",
        Error(ErrorKind::refused,
              fmt::format(
                  "cannot tell whether the generated files of {} would change: a generator was deferred",
                  target),
              "Run it where the branch's toolkit and GPU are, or pass --install-toolkit.")};
  }
  if (candidate.work.held.empty()) return Stop{Status::present};
  return Stop{Status::present,
              fmt::format("after the generators ran on {}, nothing is left of the change to {}", target,
                          summarise(candidate.work.held))};
}

bool any_command(const std::vector<policy::Step>& steps) {
  return std::any_of(steps.begin(), steps.end(), [](const auto& step) { return !step.run.empty(); });
}

Strings affected_paths(const git::Objects& objects, const Candidate& candidate) {
  Strings paths =
      objects.changed_paths(objects.tree_of(candidate.base), objects.tree_of(candidate.work.head));
  append(paths, candidate.work.held);
  return paths;
}

}  // namespace backhaul::backport
