#include "backport/verify.hpp"

#include <fmt/format.h>

#include "backport/local_steps.hpp"
#include "backport/matrix.hpp"
#include "backport/plan.hpp"
#include "backport/prove.hpp"
#include "backport/remote_steps.hpp"
#include "forge/failure.hpp"
#include "steps/not_run.hpp"

namespace backhaul::backport {
namespace {

std::optional<policy::MatrixEntry> entry_named(const policy::Branch& branch, const std::string& name) {
  if (name.empty() || (name == default_entry && branch.matrix.empty())) return std::nullopt;
  Strings names;
  for (const auto& entry : branch.matrix) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  throw Error(ErrorKind::usage, fmt::format("the matrix of {} has no entry '{}'", branch.name, name),
              names.empty() ? "Leave out --entry." : fmt::format("It has {}.", join(names, ", ")));
}

/// Runs the verify commands on a candidate, after the generators if they have not had their turn.
VerifyResult verify_candidate(Pipeline& pipeline, const Plan& plan, const Candidate& candidate,
                              const std::string& entry_name, bool generated) {
  const git::Repository& repo = pipeline.clone.repo();
  const policy::Branch branch = pipeline.policy.branch(plan.target);
  const auto entry = entry_named(branch, entry_name);
  const git::Oid handed = repo.objects().tree_of(candidate.work.head);
  // Generators get the branch's own toolkit and settings, so that every entry arrives at the same tree.
  Proof proof = generated
                    ? Proof{candidate.work.head, handed}
                    : LocalSteps(pipeline.clone, pipeline.policy, pipeline.settings, pipeline.options, plan)
                          .regenerate(plan, candidate);
  const bool waits = proof.awaits_generator();
  if (waits || proof.has_failed()) {
    for (const auto& step : branch.steps.verify)
      proof.steps.push_back(waits ? steps::deferred(step, "a generator has to run first")
                                  : steps::skipped_after_failure(step));
  } else {
    LocalSteps steps(pipeline.clone, pipeline.policy, pipeline.settings, pipeline.options, plan, entry);
    append(proof.steps, steps.verify(candidate.base, proof.head));
  }
  return {branch.name, handed,        waits ? handed : proof.tree, entry ? entry->name : "",
          proof.steps, proof.warnings};
}

Result with_verify_result(Result result, const VerifyResult& verified) {
  result.steps = verified.steps;
  append(result.warnings, verified.warnings);
  if (any_with(result.steps, StepStatus::failed)) result.status = Status::failed;
  if (!result.steps.empty()) return result;
  return stopped(result,
                 Stop{Status::skipped, fmt::format("the policy gives {} no verify step", result.target)});
}

Results finish_verifying(const git::Repository& repo, Results results, const VerifyResults& verified,
                         const fs::path& file) {
  if (!file.empty()) save_verify_results(repo, file, verified);
  for (auto& result : results) {
    if (result.can_proceed() && any_with(result.steps, StepStatus::deferred))
      result.warnings.emplace_back("deferred steps did not run here, and prove nothing");
  }
  return results;
}

void require_handed(const HandOff& hand_off, const Strings& targets) {
  Strings handed;
  for (const auto& work : hand_off.jobs) add_once(handed, work.target);
  for (const auto& target : targets) {
    if (has(handed, target)) continue;
    throw Error(ErrorKind::usage, fmt::format("the hand-off has nothing for {}", target),
                handed.empty() ? "Leave out --to." : fmt::format("It is for {}.", join(handed, ", ")));
  }
}

}  // namespace

Results verify_branches(Pipeline& pipeline, const Strings& targets, const VerifyRequest& request) {
  Results results;
  VerifyResults verified;
  for (const auto& target : targets) {
    const Plan plan = plan_target(pipeline.clone.origin(), pipeline.policy, {target});
    Result& result = results.emplace_back(start(plan).result);
    if (plan.stop) continue;
    result.head = plan.base;
    fail_on_error(result, [&] {
      verified.push_back(
          verify_candidate(pipeline, plan, {*plan.base, {.head = *plan.base}}, request.entry, true));
      result = with_verify_result(result, verified.back());
      const policy::Branch branch = pipeline.policy.branch(target);
      const auto is_remote = [](const policy::Step& step) { return step.run.empty(); };
      if (!pipeline.clone.is_online() ||
          std::none_of(branch.steps.verify.begin(), branch.steps.verify.end(), is_remote))
        return;
      RemoteSteps ci(pipeline.forge()->downstream(), pipeline.clone.progress(), branch,
                     pipeline.settings.environment);
      ci.run_workflows(result);
      ci.await_checks(result);
    });
  }
  return finish_verifying(pipeline.clone.repo(), results, verified, request.result_file);
}

Results verify_hand_off(Pipeline& pipeline, const HandOff& hand_off, const VerifyRequest& request) {
  const Strings& targets = pipeline.options.targets;
  require_handed(hand_off, targets);
  git::Repository& repo = pipeline.clone.repo();
  // The commits made here are only for the steps to stand on, and a runner may have no identity.
  for (const char* role : {"AUTHOR", "COMMITTER"}) {
    repo.set_variable(fmt::format("GIT_{}_NAME", role), "backhaul");
    repo.set_variable(fmt::format("GIT_{}_EMAIL", role), "backhaul@invalid");
  }
  repo.add_config("commit.gpgsign", "false");
  unpack_hand_off(repo, pipeline.options.hand_off, hand_off);

  git::Objects& objects = repo.objects();
  Results results;
  VerifyResults verified;
  for (const auto& work : hand_off.jobs) {
    if (!work.is_verifiable(pipeline.policy) || !(targets.empty() || has(targets, work.target))) continue;
    const git::Oid base =
        objects.has(*work.base) ? *work.base : objects.write_carrier(*work.base_tree, {}, work.target);
    const Plan plan{.operation = work.operation,
                    .target = work.target,
                    .base = base,
                    .sources = work.sources,
                    .regenerate_all = work.operation == Operation::regen,
                    .title = "Rerun codegen"};
    const bool has_head = work.head && objects.has(*work.head) && objects.tree_of(*work.head) == work.tree;
    const Candidate candidate{
        base,
        {.head = has_head ? *work.head : objects.write_carrier(*work.tree, {base}, "backport"),
         .held = work.held}};
    Result& result = results.emplace_back(start(plan).result);
    fail_on_error(result, [&] {
      verified.push_back(verify_candidate(pipeline, plan, candidate, request.entry, work.generated));
      result = with_verify_result(result, verified.back());
    });
  }
  if (results.empty()) repo.progress().note("the hand-off has nothing to verify");
  return finish_verifying(repo, results, verified, request.result_file);
}

}  // namespace backhaul::backport
