#include "pipeline/run.hpp"

#include <fmt/format.h>

#include "pipeline/announce.hpp"
#include "pipeline/compose_stage.hpp"
#include "pipeline/dependents.hpp"
#include "pipeline/existing.hpp"
#include "pipeline/hand_off.hpp"
#include "pipeline/naming.hpp"
#include "pipeline/pause.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/prove.hpp"
#include "pipeline/publish_stage.hpp"

namespace backhaul::pipeline {
namespace {

bool should_pause(Session& session, const Options& options) {
  const bool drafted =
      session.policy().pull_request.on_conflict == policy::Fallback::draft && !session.settings().local;
  return !options.dry_run &&
         (options.pause == Pause::always || (options.pause == Pause::unless_drafted && !drafted));
}

}  // namespace

bool prepare(Session& session, const Options& options, Job& job, const std::function<void()>& catch_up) {
  meet_existing(session, options, job);
  if (!job.is_live()) return false;
  steps::Runner runner(session.repo(), session.policy().branch(job.result.target), job.work.head,
                       step_setting(session, options));
  if (job.command == "pick") {
    if (!job.by_person) choose_regenerated(session, options, job, &runner);
    compose_job(session, options, job, runner);
    if (job.result.status != Status::present) end_if_merged(session, options, job);
    if (job.result.status == Status::resolved || !job.result.prerequisites.empty()) catch_up();
    wait_for_prerequisites(session, options, job);
  }
  if (job.is_live()) prove(session, options, job, runner);
  return options.hand_off.empty();
}

void advance(Session& session, const Options& options, Job& job) {
  if (!prepare(session, options, job, [] {})) return;
  if (job.result.status == Status::conflict && should_pause(session, options))
    return pause_job(session, options, job);
  deliver(session, options, job);
}

Results conclude(Session& session, const Options& options, Jobs& jobs) {
  announce(session, options, jobs);
  // Only now, so that CI works on all of them at once and nobody waits for a link.
  for (auto& job : jobs) {
    if (!job.awaiting_since) continue;
    guard(job, [&] { await_checks(session, options, job); });
    job.announced = !job.result.needs_person();
  }
  announce(session, options, jobs);
  Results results;
  for (const auto& job : jobs) {
    Result& result = results.emplace_back(job.result);
    if (!result.head && !result.pull_request && result.worktree.empty()) result.branch.clear();
  }
  return results;
}

Results run_jobs(Session& session, const Options& options, Jobs jobs) {
  for (auto& job : jobs) {
    if (job.is_live()) guard(job, [&] { advance(session, options, job); });
  }
  if (!options.hand_off.empty()) write_hand_off(session, options, jobs);
  return conclude(session, options, jobs);
}

Results run_pick(Session& session, const Options& options, const Strings& words) {
  return run_jobs(session, options, plan_pick(session, options, words));
}

void propose(Session& session, const Options& options, Job& job, const Proposal& proposal) {
  job.command = proposal.command;
  job.title = proposal.title;
  job.opening = proposal.opening;
  job.regenerate_all = proposal.regenerate_all;
  job.work.signoff = options.signoff || session.policy().signoff;
  set_branch(session, job, proposal.branch);
  if (proposal.tree != session.objects().tree_of(job.work.head)) {
    job.result.head = job.work.head =
        pick::commit_own_work(session.repo(), job.work.head, proposal.tree, proposal.title, job.work.signoff);
  } else if (!proposal.regenerate_all) {
    job.result.status = Status::present;
  }
}

Strings chosen_targets(Session& session, const Options& options) {
  Strings targets = options.targets;
  if (targets.empty()) {
    targets = session.release_branches();
    std::erase_if(targets, [&](const auto& name) {
      return session.policy().branch(name).state != policy::State::active;
    });
  }
  if (targets.empty())
    throw Error(ErrorKind::usage, "the policy lists no active release branch", "Name a branch with --to.");
  require_some_target(session, targets);
  return targets;
}

}  // namespace backhaul::pipeline
