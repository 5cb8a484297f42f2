#include "steps/verify.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "steps/not_run.hpp"
#include "steps/old_failures.hpp"
#include "steps/own_tests.hpp"
#include "steps/without_fix.hpp"

namespace backhaul::steps {
namespace {

/// One failure may be chance. A test that the target has is repeated there instead, where it is tried anyway.
void repeat_failures(Runner& runner, TestedStep& tested) {
  cases::Tally& tally = tested.on_backport;
  while (!tally.names_with(CaseStatus::failed).empty() &&
         tally.runs() < (tested.has_surely_failed() ? tested.step.runs : 2)) {
    const StepRun run = run_to_compare(runner, tested.bounded_step(), tested.inputs);
    if (!run.is_explained()) return;
    tally.add(*run.reports.cases);
  }
}

/// Those are the likeliest to confirm the fix, and the run without it replaces this build.
void repeat_changed_tests(Runner& runner, TestedStep& tested) {
  Strings names;
  for (const auto& own : tested.own) {
    std::ranges::copy_if(tested.could_confirm(own), std::back_inserter(names),
                         [&](const std::string& name) { return own.cases.is_likely(name); });
  }
  repeat_with_fix(runner, tested, names);
}

void run_on_backport(Runner& runner, const Part& whole, const Parts& parts, TestedStep& tested) {
  tested.first = run_verify_step(runner, tested.step, tested.inputs);
  tested.result = tested.first.result;
  if (!tested.first.reports.cases || tested.first.is_doubtful) return;
  if (tested.result.log.empty() && tested.first.has_case(CaseStatus::failed)) runner.keep_log(tested.result);
  tested.on_backport.add(*tested.first.reports.cases);
  tested.own = find_own(runner.repo(), whole, parts, tested);
  if (!tested.first.is_explained()) return;
  repeat_failures(runner, tested);
  if (!tested.step.tests.empty() && tested.step.before && !tested.has_surely_failed())
    repeat_changed_tests(runner, tested);
}

StepResults results_of(const std::vector<TestedStep>& all) {
  StepResults results;
  StepResults doubtful;
  for (const auto& tested : all) {
    results.push_back(counted_after(doubtful, conclude(tested)));
    if (tested.first.is_doubtful) doubtful.push_back(tested.result);
  }
  return results;
}

}  // namespace

std::optional<std::string> first_doubtful(const StepResults& results) {
  for (const auto& step : results) {
    if (step.status == StepStatus::deferred && !step.tree.empty() && !step.counts) return step.name;
  }
  return std::nullopt;
}

StepResult counted_after(const StepResults& earlier, StepResult result) {
  const auto doubtful = first_doubtful(earlier);
  if (result.status != StepStatus::passed || !doubtful) return result;
  result.status = StepStatus::deferred;
  add_detail(result, fmt::format("it may have used what '{}' left, which is no proof", *doubtful));
  return result;
}

StepResults verify(Runner& runner, const git::Oid& base, const Changes& sources) {
  const git::Objects& objects = runner.repo().objects();
  if (runner.branch().steps.verify.empty()) return {};
  const Part whole{"", base, runner.commit()};
  const auto changes = objects.diff(objects.tree_of(base), objects.tree_of(whole.after));
  const Parts parts =
      parts_of(runner.repo(), whole, any_command(runner.branch().steps.verify) ? sources : Changes());
  runner.start_afresh(whole.after);
  std::vector<TestedStep> all;
  for (const auto& step : runner.branch().steps.verify) {
    TestedStep tested{step, inputs_for(objects, step, changes)};
    if (std::ranges::any_of(all, &TestedStep::has_surely_failed)) {
      tested.result = skipped_after_failure(step);
    } else if (step.run.empty()) {
      tested.result = deferred_to_ci(step);
    } else if (!step.tests.empty() && tested.inputs.tests.empty()) {
      tested.result = skipped(step, StepKind::verify, "the change touches no test that matches `tests`");
    } else {
      run_on_backport(runner, whole, parts, tested);
    }
    all.push_back(std::move(tested));
  }
  compare_with_target(runner, base, all);
  StepResults so_far = results_of(all);
  if (any_with(so_far, StepStatus::failed)) return so_far;
  for (size_t i = 0; i < all.size(); ++i) {
    const bool is_guess = std::ranges::any_of(all[i].own, [](const auto& own) { return own.cases.is_guess; });
    if (!all[i].step.tests.empty() && all[i].step.before &&
        (so_far[i].status == StepStatus::passed || (is_guess && !first_doubtful(so_far))))
      try_without_fix(runner, whole, std::span(all).first(i), all[i]);
  }
  return results_of(all);
}

}  // namespace backhaul::steps
