#include "backport/verify_branch.hpp"

#include <fmt/format.h>

#include "backport/local_steps.hpp"
#include "backport/plan.hpp"
#include "backport/remote_steps.hpp"
#include "backport/verify.hpp"
#include "forge/failure.hpp"
#include "saved/hand_off.hpp"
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

}  // namespace

Backport verify_unpublished(git::Clone& clone, const policy::Policy& policy, Pipeline& pipeline, Plan plan,
                            const Candidate& candidate, const std::string& entry_name, bool generated) {
  Backport backport = start(std::move(plan));
  fail_on_error(backport, [&] {
    const policy::Branch branch = policy.branch(backport.plan.target.name);
    const auto entry = entry_named(branch, entry_name);
    const Verification as_it_came{candidate.work.head, clone.objects().tree_of(candidate.work.head)};
    // Generators get the branch's own toolkit and settings, so that every entry arrives at the same tree.
    Verification verification =
        generated ? as_it_came : pipeline.local_steps(backport.plan).regenerate(backport.plan, candidate);
    const bool waits = verification.awaits_generator();
    if (waits || verification.has_failed()) {
      for (const auto& step : branch.steps.verify)
        verification.steps.push_back(waits ? steps::deferred(step, "a generator has to run first")
                                           : steps::skipped_after_failure(step));
    } else {
      append(verification.steps,
             pipeline.local_steps(backport.plan, entry).verify(candidate.base, verification.head));
    }
    if (waits) verification.tree = as_it_came.tree;
    if (verification.steps.empty())
      backport.stop = {Status::skipped, fmt::format("the policy gives {} no verify step", branch.name)};
    backport.verification = verification;
  });
  return backport;
}

Backport verify_commit(git::Clone& clone, const policy::Policy& policy, Pipeline& pipeline, const Plan& plan,
                       const std::string& entry) {
  if (plan.stop) return start(plan);
  const git::Oid& commit = plan.base.value();
  Backport backport = start(plan);
  if (pipeline.options().no_steps) {
    backport.verification =
        Verification{.head = commit, .tree = clone.objects().tree_of(commit), .was_skipped = true};
    return backport;
  }
  backport = verify_unpublished(clone, policy, pipeline, plan, {commit, {.head = commit}}, entry, true);
  backport.delivery.head = commit;
  const policy::Branch branch = policy.branch(plan.target.name);
  if (!clone.is_online() ||
      std::ranges::none_of(branch.steps.verify, [](const policy::Step& step) { return step.run.empty(); }))
    return backport;
  fail_on_error(backport, [&] {
    RemoteSteps ci = pipeline.remote_steps(plan.target);
    ci.run_workflows(backport);
    ci.await_checks(backport);
  });
  return backport;
}

Results report_verified(git::Clone& clone, const policy::Policy& policy, const std::vector<Verified>& all,
                        const VerifyRequest& request) {
  Results results;
  saved::VerifyResults stored;
  for (auto [handed, backport] : all) {
    if (auto& verification = backport.verification) {
      const auto entry = entry_named(policy.branch(backport.plan.target.name), request.entry);
      stored.push_back({backport.plan.target.name, handed, verification->tree, entry ? entry->name : "",
                        verification->steps, verification->warnings, policy.file.text});
      if (backport.can_proceed() && any_with(verification->steps, StepStatus::deferred))
        verification->warnings.emplace_back("deferred steps did not run here, and prove nothing");
    }
    results.push_back(result_of(backport));
  }
  if (!request.result_file.empty()) saved::save_verify_results(clone.repo(), request.result_file, stored);
  return results;
}

Results verify_branches(git::Clone& clone, const policy::Policy& policy, Pipeline& pipeline,
                        const Strings& targets, const VerifyRequest& request) {
  std::vector<Verified> all;
  for (const auto& target : targets) {
    const Backport backport = verify_commit(
        clone, policy, pipeline, plan_target(clone.origin(), policy, {policy.target(target)}), request.entry);
    all.push_back({backport.verification ? backport.verification->tree : git::Oid(), backport});
  }
  return report_verified(clone, policy, all, request);
}

}  // namespace backhaul::backport
