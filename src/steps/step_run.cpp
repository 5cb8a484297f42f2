#include "steps/step_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "steps/generate.hpp"
#include "steps/refused_cases.hpp"
#include "steps/test_needs.hpp"
#include "workspace/write_watch.hpp"

namespace backhaul::steps {
namespace {

Environment variables_of(Runner& runner, const StepInputs& inputs) {
  Environment variables{{"BACKHAUL_REPORTS", runner.checkout().reports()},
                        {"BACKHAUL_CHANGED_FILES", list_files_for(runner, inputs.files)}};
  const auto add_list = [&](const char* variable, const char* name, const Strings& lines) {
    if (lines.empty()) return;
    variables[variable] = runner.checkout().side() / name;
    write_file(variables[variable], join(lines, "\n") + "\n");
  };
  add_list("BACKHAUL_CHANGED_TESTS", "changed-tests", inputs.tests);
  add_list("BACKHAUL_CASES", "cases", inputs.cases);
  return variables;
}

StepRun run_watched(Runner& runner, const policy::Step& step, const StepInputs& inputs,
                    bool is_for_comparison) {
  if (runner.obstacle(step)) return {runner.run(step, StepKind::verify)};
  const Environment variables = variables_of(runner, inputs);
  const bool runs_tests = may_run_tests(step, runner.branch().steps.verify);
  clear_reports(runner, step);
  workspace::WriteWatch watch(runner.checkout().path(), runner.checkout().tracked());
  const auto start = std::chrono::steady_clock::now();
  StepRun run{runner.run(step, StepKind::verify, variables,
                         {.meanwhile = [&] { watch.read_events(); },
                          .is_for_comparison = is_for_comparison,
                          .tested_files = runs_tests ? std::optional(inputs.files) : std::nullopt})};
  run.took = std::chrono::steady_clock::now() - start;
  if (!run.started) return run;
  if (!run.timed_out()) run.reports = read_reports(runner, step);
  if (!is_for_comparison && (run.reports.cases || (runs_tests && run.exit_code == 0)))
    run.refused_to_cases = find_refused_to_cases(run, runner.checkout());
  StepResult& result = run.result;
  result.tree = runner.repo().objects().tree_of(runner.commit()).hex();
  result.modified = runner.checkout().edited();
  if (result.modified.empty()) result.modified = watch.finish();
  if (result.modified.empty()) return run;
  add_detail(result,
             fmt::format("it changed {}, which was undone; a step that changes tracked files is no proof, "
                         "so make it a `format` or `generate` step, or have git ignore them",
                         summarise(result.modified)));
  if (result.status == StepStatus::passed) result.status = StepStatus::deferred;
  run.is_doubtful = true;
  runner.cache().discard();
  runner.move_to(runner.commit());
  return run;
}

}  // namespace

bool StepRun::has_case(CaseStatus status) const {
  return reports.cases &&
         std::ranges::any_of(*reports.cases, [&](const cases::Case& one) { return one.status == status; });
}

bool StepRun::is_explained() const {
  const bool skipped_all =
      has_case(CaseStatus::skipped) && !has_case(CaseStatus::passed) && !has_case(CaseStatus::flaky);
  return reports.cases && !is_doubtful && (exit_code == 0 || has_case(CaseStatus::failed) || skipped_all);
}

StepRun run_verify_step(Runner& runner, const policy::Step& step, const StepInputs& inputs) {
  return run_watched(runner, step, inputs, false);
}

StepRun run_to_compare(Runner& runner, const policy::Step& step, const StepInputs& inputs) {
  return run_watched(runner, step, inputs, true);
}

void add_detail(StepResult& result, const std::string& text) {
  if (!text.empty() && !contains(result.detail, text))
    result.detail += (result.detail.empty() ? "" : "; ") + text;
}

}  // namespace backhaul::steps
