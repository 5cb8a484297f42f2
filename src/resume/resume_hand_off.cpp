#include "resume/resume_hand_off.hpp"

#include <fmt/format.h>

#include "backport/plan.hpp"
#include "backport/regen.hpp"
#include "backport/repair.hpp"
#include "forge/failure.hpp"
#include "resume/handed_steps.hpp"

namespace backhaul::resume {
namespace {

/// Whether a commit is in a branch's history, deepening a shallow clone to find out.
bool is_on_branch(git::Origin& origin, const git::Oid& commit, const std::string& branch) {
  const git::Oid tip = origin.fetch_branch(branch);
  return commit == tip || origin.connect({commit, tip}) == commit;
}

/// A change that the hand-off names, as the forge and the source branch have it.
Change checked_source(backport::Pipeline& pipeline, const Change& claimed, const std::string& target) {
  git::Clone& clone = pipeline.clone;
  if (!claimed.pr || !clone.is_online()) {
    clone.origin().fetch(claimed.commits, 2);
    for (const auto& commit : claimed.commits) {
      if (!is_on_branch(clone.origin(), commit, clone.origin().source_name(pipeline.policy.source)))
        refuse_hand_off(fmt::format("{} is not on the source branch", commit.brief()));
    }
    return claimed;
  }
  Change landed = request::ChangeReader(clone, pipeline.forge())
                      .landed({pipeline.forge()->get_pull(*claimed.pr)}, {target})
                      .at(0);
  // A merge commit that was named on its own is picked as one change.
  if (claimed.commits == git::Oids{git::Oid(landed.pull->merge_commit)} &&
      clone.objects().commit(claimed.commits[0]).parents.size() > 1)
    landed.commits = claimed.commits;
  if (landed.commits != claimed.commits)
    refuse_hand_off(fmt::format("it lists other commits for #{} than those that were merged", *claimed.pr));
  return landed;
}

Plan plan_handed_pick(backport::Pipeline& pipeline, const saved::HandedWork& work) {
  Changes asked;
  Changes needed;
  for (const auto& claimed : work.sources)
    (has(work.prerequisites, claimed.commits.back()) ? needed : asked)
        .push_back(checked_source(pipeline, claimed, work.target));
  if (asked.empty()) refuse_hand_off("it names no change");
  const Plan plan = backport::plan_backport(pipeline.clone.origin(), pipeline.policy,
                                            {pipeline.policy.target(work.target), work.asked}, asked);
  return needed.empty() ? plan : backport::with_prerequisites(pipeline.clone, pipeline.policy, plan, needed);
}

Plan plan_handed(backport::Pipeline& pipeline, const saved::HandedWork& work) {
  Plan plan{.target = pipeline.policy.target(work.target)};
  const auto failure = catch_failure([&] {
    if (work.operation == Operation::pick) {
      plan = plan_handed_pick(pipeline, work);
    } else if (work.operation == Operation::regen) {
      plan =
          backport::plan_regen(pipeline.clone, pipeline.policy, pipeline.options, {work.target}).at(0).plan;
    } else {
      refuse_hand_off("it is not from `pick` or `regen`");
    }
    if (plan.stop || !work.tree) return;
    // The branch may have moved on while the steps ran. What was proved is what gets published.
    if (!is_on_branch(pipeline.clone.origin(), *work.base, plan.target.branch))
      refuse_hand_off(fmt::format("its base is not on {}", work.target));
    plan.base = work.base;
    if (plan.tree) plan.tree = pipeline.clone.objects().tree_of(*work.base);
  });
  if (failure) plan.stop = failure;
  return plan;
}

}  // namespace

Results resume_hand_off(backport::Pipeline& pipeline, const fs::path& folder, const saved::HandOff& hand_off,
                        const std::vector<fs::path>& result_paths) {
  saved::VerifyResults verified;
  for (const auto& path : result_paths) append(verified, saved::load_verify_results(path));
  for (const auto& result : verified) {
    if (std::any_of(hand_off.jobs.begin(), hand_off.jobs.end(),
                    [&](const auto& work) { return result.is_for(work); }))
      continue;
    throw Error(ErrorKind::refused,
                fmt::format("a result for {} is for another tree ({}) than the hand-off's", result.target,
                            result.tree.brief()),
                "Run `backhaul verify` on this hand-off, and pass only its results.");
  }
  Backports backports;
  for (const auto& work : hand_off.jobs) backports.push_back(start(plan_handed(pipeline, work)));
  saved::unpack_hand_off(pipeline.clone.repo(), folder, hand_off);
  for (const size_t i : backport::working_order(backports)) {
    const saved::HandedWork& work = hand_off.jobs[i];
    HandedSteps steps(pipeline.clone.repo(), pipeline.policy.branch(work.target), work, verified,
                      backport::guards_for(pipeline.clone.repo(), pipeline.policy, pipeline.settings));
    pipeline.prepare(backports[i], &steps);
    pipeline.deliver(backports[i]);
  }
  return pipeline.conclude(backports);
}

}  // namespace backhaul::resume
