#include "pipeline/run.hpp"

#include <fmt/core.h>

#include "pipeline/compose_stage.hpp"
#include "pipeline/dependents.hpp"
#include "pipeline/existing.hpp"
#include "pipeline/hand_off.hpp"
#include "pipeline/naming.hpp"
#include "pipeline/pause.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/prove.hpp"
#include "pipeline/publish_stage.hpp"
#include "publish/status_comment.hpp"
#include "report/markdown.hpp"

namespace backhaul::pipeline {
namespace {

bool should_pause(Session& session, const Options& options) {
  const bool drafted =
      session.policy().pull_request.on_conflict == policy::Fallback::draft && !session.settings().local;
  return !options.dry_run &&
         (options.pause == Pause::always || (options.pause == Pause::unless_drafted && !drafted));
}

void comment_on(Session& session, const github::PullRequest& source, Jobs& jobs) {
  std::vector<publish::Section> sections;
  const bool just_read = session.age() < std::chrono::seconds(5);
  const auto has_none = [&] {
    const auto& comments = session.comments(source);
    return std::none_of(comments.begin(), comments.end(),
                        [](const auto& comment) { return publish::is_status_comment(comment.body); });
  };
  auto others = publish::Others::none;
  Job* last = nullptr;
  for (auto& job : jobs) {
    const report::Result& result = job.result;
    const auto is_source = [&](const pick::Change& change) { return change.pr == source.number; };
    if (job.silent || !result.worktree.empty() ||
        std::none_of(result.sources.begin(), result.sources.end(), is_source))
      continue;
    const bool no_news = result.status == report::Status::present || result.status == report::Status::skipped;
    sections.push_back(
        {result.target, report::markdown_outcome(result), no_news || result.status == report::Status::open});
    if (result.status == report::Status::open) others = publish::Others::racing;
    if (others == publish::Others::none && !(result.pull_request && result.pull_request->created))
      others = publish::Others::unknown;
    last = &job;
  }
  try {
    if (last == nullptr) return;
    if (others == publish::Others::none && !(just_read && has_none())) others = publish::Others::unknown;
    publish::update_status_comment(session.github(), source.number, sections, others);
  } catch (const Error& error) {
    last->result.warnings.push_back(fmt::format("could not comment on #{}: {}", source.number, error.what()));
  }
}

}  // namespace

void advance(Session& session, const Options& options, Job& job) {
  meet_existing(session, options, job);
  if (!job.is_live()) return;
  {
    steps::Runner runner(session.repo(), session.policy().branch(job.result.target), job.work.head,
                         step_setting(session, options));
    if (job.command == "pick") {
      if (!job.by_person) choose_regenerated(session, options, job, &runner);
      compose_job(session, options, job, runner);
      if (job.result.status != report::Status::present) end_if_merged(session, options, job);
      wait_for_prerequisites(session, options, job);
    }
    if (job.is_live()) prove(session, options, job, runner);
  }
  if (!options.hand_off.empty()) return;
  if (job.result.status == report::Status::conflict && should_pause(session, options))
    return pause_job(session, options, job);
  deliver(session, options, job);
}

report::Results conclude(Session& session, const Options& options, Jobs& jobs) {
  if (!options.dry_run && options.hand_off.empty()) {
    std::map<long, github::PullRequest> sources;
    for (const auto& job : jobs) {
      for (auto& pull : source_pulls(job)) sources.emplace(pull.number, std::move(pull));
    }
    for (const auto& source : sources) comment_on(session, source.second, jobs);
  }
  report::Results results;
  for (const auto& job : jobs) {
    report::Result& result = results.emplace_back(job.result);
    if (!result.head && !result.pull_request && result.worktree.empty()) result.branch.clear();
  }
  return results;
}

report::Results run_jobs(Session& session, const Options& options, Jobs jobs) {
  for (auto& job : jobs) {
    if (job.is_live()) guard(job, [&] { advance(session, options, job); });
  }
  if (!options.hand_off.empty()) write_hand_off(session, options, jobs);
  return conclude(session, options, jobs);
}

report::Results run_pick(Session& session, const Options& options, const Strings& words) {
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
    job.result.status = report::Status::present;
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
