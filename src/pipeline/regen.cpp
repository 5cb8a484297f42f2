#include "pipeline/regen.hpp"

#include <fmt/format.h>

#include "pipeline/plan.hpp"
#include "pipeline/prove.hpp"
#include "pipeline/run.hpp"
#include "report/escape.hpp"

namespace backhaul::pipeline {
namespace {

void check_generated(Session& session, const Options& options, Job& job) {
  steps::Runner runner(session.repo(), session.policy().branch(job.result.target), job.work.head,
                       step_setting(session, options));
  regenerate(job, runner);
  end_if_unchanged(session.objects(), job);
  job.result.head.reset();
  if (!job.is_live()) return;
  throw Error(
      ErrorKind::refused,
      fmt::format("generated files are stale: {}", summarise(paths_at_stake(session.objects(), job), 20)),
      fmt::format("Run `backhaul regen --to {}`.", shell_quote(job.result.target)));
}

}  // namespace

Job plan_regen(Session& session, const Options& options, const std::string& target) {
  Job job = start_job(session, target, Asked::explicitly);
  job.command = "regen";
  const auto generators = session.policy().branch(target).steps.generate;
  if (!job.is_live()) return job;
  if (options.no_steps ||
      std::all_of(generators.begin(), generators.end(), [](const auto& step) { return step.run.empty(); })) {
    job.end(Status::skipped, options.no_steps
                                 ? "--no-steps leaves regen nothing to do"
                                 : fmt::format("the policy gives {} no generator to run", target));
    return job;
  }
  guard(job, [&] {
    propose(session, options, job,
            {.command = "regen",
             .branch = "regen-" + target,
             .title = fmt::format("Rerun codegen ({})", target),
             .opening = fmt::format("Reruns the generators on {} with that branch's toolkit and settings.",
                                    report::md_code(target)),
             .tree = session.objects().tree_of(job.work.head),
             .regenerate_all = true});
  });
  return job;
}

Results run_regen(Session& session, const Options& options, bool check_only) {
  Jobs jobs;
  for (const auto& target : chosen_targets(session, options))
    jobs.push_back(plan_regen(session, options, target));
  if (!check_only) return run_jobs(session, options, std::move(jobs));
  for (auto& job : jobs) {
    if (job.is_live()) guard(job, [&] { check_generated(session, options, job); });
  }
  return conclude(session, options, jobs);
}

}  // namespace backhaul::pipeline
