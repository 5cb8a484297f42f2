#include "backport/regen.hpp"

#include <fmt/format.h>

#include "backport/local_steps.hpp"
#include "backport/plan.hpp"
#include "backport/verify.hpp"
#include "forge/failure.hpp"
#include "report/escape.hpp"

namespace backhaul::backport {
namespace {

void check_generated(const git::Objects& objects, Pipeline& pipeline, Backport& backport) {
  const Plan& plan = backport.plan;
  const Candidate unchanged{*plan.base, {.head = *plan.base}};
  Verification verification = pipeline.local_steps(plan).regenerate(plan, unchanged);
  backport.verification = verification;
  backport.stop = stop_if_unchanged(objects, plan.target.name, unchanged, verification);
  if (!backport.can_proceed()) return;
  throw Error(
      ErrorKind::refused,
      "generated files are stale: " + summarise(objects.changed_paths(*plan.tree, verification.tree), 20),
      fmt::format("Run `backhaul regen --to {}`.", shell_quote(plan.target.name)));
}

}  // namespace

Backports plan_regen(git::Clone& clone, const policy::Policy& policy, const Options& options,
                     const Strings& targets) {
  const auto propose = [&](const policy::Branch& branch, const git::Oid& tip) -> ProposalOrStop {
    if (options.no_steps) return Stop{Status::skipped, "--no-steps leaves regen nothing to do"};
    if (!policy::any_command(branch.steps.generate))
      return Stop{Status::skipped, fmt::format("the policy gives {} no generator to run", branch.name)};
    return Proposal{
        .branch = "regen-" + branch.name,
        .title = fmt::format("Rerun codegen ({})", branch.name),
        .description = fmt::format("Generates the files on {} again, with that branch's own settings.",
                                   report::md_code(branch.name)),
        .tree = clone.objects().tree_of(tip),
        .regenerate_all = true};
  };
  return plan_proposals(clone, policy, Operation::regen, targets, propose);
}

Results run_regen(git::Clone& clone, const policy::Policy& policy, Pipeline& pipeline, bool check_only) {
  Backports backports = plan_regen(clone, policy, pipeline.options(),
                                   chosen_targets(clone.origin(), policy, pipeline.options().targets));
  if (!check_only) return pipeline.run(std::move(backports));
  for (auto& backport : backports) {
    if (!backport.stop)
      fail_on_error(backport, [&] { check_generated(clone.objects(), pipeline, backport); });
  }
  return pipeline.conclude(backports);
}

}  // namespace backhaul::backport
