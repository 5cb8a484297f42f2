#include "pipeline/prove.hpp"

#include "steps/api_guard.hpp"

#include <fmt/format.h>

#include "steps/generate.hpp"

namespace backhaul::pipeline {
namespace {

void take_rewrite(Job& job, steps::Runner& runner, const steps::Rewrite& rewrite,
                  const std::string& message) {
  append(job.result.steps, rewrite.results);
  append(job.result.warnings, rewrite.warnings);
  if (rewrite.tree != runner.repo().objects().tree_of(job.work.head)) {
    job.result.head = job.work.head =
        pick::commit_own_work(runner.repo(), job.work.head, rewrite.tree, message, job.work.signoff);
  }
  runner.move_to(job.work.head);
  if (any_with(rewrite.results, StepStatus::failed)) job.result.status = Status::failed;
}

}  // namespace

bool any_command(const std::vector<policy::Step>& steps) {
  return std::any_of(steps.begin(), steps.end(), [](const auto& step) { return !step.run.empty(); });
}

Strings paths_at_stake(const git::Objects& objects, const Job& job) {
  Strings paths = objects.changed_paths(objects.tree_of(*job.result.base), objects.tree_of(job.work.head));
  append(paths, job.work.held);
  return paths;
}

void regenerate(Job& job, steps::Runner& runner) {
  const git::Objects& objects = runner.repo().objects();
  const policy::Steps& wanted = runner.branch().steps;
  runner.move_to(job.work.head);
  if (!wanted.generate.empty()) {
    const auto changed = job.regenerate_all ? std::nullopt : std::optional(paths_at_stake(objects, job));
    take_rewrite(job, runner, steps::generate(runner, changed),
                 job.command == "regen" ? job.title : fmt::format("Regenerate for {}", job.result.target));
  }
  const Strings changed =
      objects.changed_paths(objects.tree_of(*job.result.base), objects.tree_of(job.work.head));
  if (job.is_live() && !wanted.format.empty() && !changed.empty()) {
    take_rewrite(job, runner, steps::format(runner, changed),
                 fmt::format("Format for {}", job.result.target));
  }
}

bool awaits_generator(const Job& job) {
  return any_with(job.result.steps, StepStatus::deferred, StepKind::generate);
}

void end_if_unchanged(const git::Objects& objects, Job& job) {
  if (!job.is_live() || objects.tree_of(job.work.head) != objects.tree_of(*job.result.base)) return;
  job.result.head.reset();
  if (awaits_generator(job)) {
    throw Error(
        ErrorKind::refused,
        fmt::format("cannot tell whether the generated files of {} would change: a generator was deferred",
                    job.result.target),
        "Run it where the branch's toolkit and GPU are, or pass --install-toolkit.");
  }
  job.end(Status::present, job.work.held.empty()
                               ? ""
                               : fmt::format("regenerated on {}, the change makes no difference to {}",
                                             job.result.target, summarise(job.work.held)));
}

void guard_api(Session& session, const Options& options, Job& job) {
  const auto rules = session.policy().branch(job.result.target).steps.api;
  if (rules.empty() || !job.is_live()) return;
  const git::Objects& objects = session.objects();
  job.result.api =
      steps::compare_api(objects, rules, objects.tree_of(*job.result.base), objects.tree_of(job.work.head));
  const std::string& label = session.policy().pull_request.allow_api_removal_label;
  bool allowed = options.allow_api_removal;
  for (const auto& pull : source_pulls(job)) {
    for (const auto& name : pull.labels) allowed = allowed || equal_ignoring_case(name, label);
  }
  StepResult step{.name = "api", .kind = StepKind::api, .status = StepStatus::passed};
  if (!job.result.api.removed.empty()) {
    const std::string by_label = source_pulls(job).empty() ? "" : fmt::format("the label '{}' or ", label);
    step.detail = fmt::format("it removes {}; {}", summarise(job.result.api.removed, 20),
                              allowed ? "that was allowed" : by_label + "--allow-api-removal allows that");
    if (!allowed) {
      step.status = StepStatus::failed;
      job.result.status = Status::failed;
    }
  } else if (job.result.api.added.empty() &&
             !steps::finds_names(objects, rules, objects.tree_of(*job.result.base))) {
    step.status = StepStatus::skipped;
    step.detail = "its rules find no public name on the target";
  }
  job.result.steps.push_back(step);
  if (!job.result.api.displaced.empty()) {
    job.result.warnings.push_back("public names left a file, and only their namesakes elsewhere remain: " +
                                  summarise(job.result.api.displaced, 20));
  }
}

StepResult deferred_step(const policy::Step& step, const std::string& why) {
  return {.name = step.name, .kind = StepKind::verify, .status = StepStatus::deferred, .detail = why};
}

void run_verify_steps(Job& job, steps::Runner& runner) {
  for (const auto& step : runner.branch().steps.verify) {
    if (!job.is_live()) {
      job.result.steps.push_back(
          {.name = step.name, .status = StepStatus::skipped, .detail = "an earlier step failed"});
    } else if (step.run.empty()) {
      job.result.steps.push_back(deferred_step(step, "it runs on GitHub, once the branch is pushed"));
    } else {
      job.result.steps.push_back(runner.run(step, StepKind::verify).result);
      if (job.result.steps.back().status == StepStatus::failed) job.result.status = Status::failed;
    }
  }
}

void prove(Session& session, const Options& options, Job& job, steps::Runner& runner) {
  const bool handed_off = !options.hand_off.empty();
  if (!options.no_steps && handed_off && options.stop_after == Stage::compose) return;
  if (!options.no_steps) regenerate(job, runner);
  if (handed_off && awaits_generator(job)) return;  // `verify` runs it.
  end_if_unchanged(session.objects(), job);
  if (options.no_steps || job.result.status == Status::present) return;
  guard_api(session, options, job);
  if (!handed_off) run_verify_steps(job, runner);
}

}  // namespace backhaul::pipeline
