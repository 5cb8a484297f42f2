#include "repair/proof.hpp"

#include <fmt/format.h>

#include "concerns/concerns.hpp"
#include "git/line_diff.hpp"
#include "repair/apply.hpp"
#include "repair/weakened_tests.hpp"
#include "steps/step_run.hpp"
#include "syntax/test_definitions.hpp"

namespace backhaul::repair {
namespace {

/// The lines of tests that an edit adds and removes, wherever they are, without the blank ones.
std::map<std::string, long> net_lines(const git::Objects& objects, const git::FileChange& edit) {
  const auto tests_in = [&](const std::optional<git::Entry>& entry) {
    const syntax::Code code(objects.content(entry), syntax::language_of(edit.path));
    return has_tests_among_code(edit.path) ? syntax::inline_tests_in(code) : code.text;
  };
  auto lines = git::changed_lines(tests_in(edit.before), tests_in(edit.after)).net();
  std::erase_if(lines, [](const auto& line) { return trim(line.first).empty(); });
  return lines;
}

/// The `repaired` files with tests, their helpers or their data, in which the backport changes other lines
/// than the source's change.
Strings rewritten_tests(const git::Objects& objects, const policy::Branch& branch,
                        const pick::Comparison& comparison, Strings repaired) {
  auto changes = pick::files_changed_by(objects, comparison.sources);
  std::erase_if(repaired, [&](const std::string& path) {
    const git::FileChange edit{path, objects.leaf(comparison.target, path),
                               objects.leaf(comparison.result, path)};
    return !is_for_tests(branch, path) ||
           (!edit.after && (!edit.before || goes_with_change(objects, comparison.sources, path))) ||
           net_lines(objects, edit) == net_lines(objects, changes[path]);
  });
  return repaired;
}

/// The change's tests that ran in no step. One that is skipped without the fix too is left out, unless the
/// repair may have seen to that as well.
Strings tests_not_run(const StepResults& results, bool has_rewritten_tests) {
  std::map<std::string, bool> is_fine;
  for (const auto& step : results) {
    for (const auto& one : step.cases) {
      if (!one.is_own) continue;
      is_fine[one.name] = is_fine[one.name] || (one.after && one.after != CaseStatus::skipped) ||
                          (one.before == CaseStatus::skipped && !has_rewritten_tests);
    }
  }
  Strings names;
  for (const auto& [name, fine] : is_fine) {
    if (!fine) names.push_back(name);
  }
  return names;
}

/// Returns whether the step said that its tests fail without the fix.
bool withdraw_confirmation(StepResult& step) {
  bool had_one = step.before == StepStatus::failed;
  if (had_one) step.before.reset();
  step.before_tail.clear();
  for (auto& one : step.cases) {
    if (!one.confirms_fix()) continue;
    one.before.reset();
    one.message.clear();
    had_one = true;
  }
  return had_one;
}

}  // namespace

void limit_proof(const git::Objects& objects, const policy::Branch& branch, Backport& backport) {
  const Candidate& candidate = backport.candidate.value();
  if (!has_repair(candidate.work.resolutions)) return;
  Verification& verification = backport.verification.value();
  const pick::Comparison comparison{commits_of(backport.plan.sources), objects.tree_of(candidate.base),
                                    verification.tree};
  const Strings repaired = repaired_paths(candidate.work.resolutions);
  Strings rewritten;
  Concerns edited_steps;
  concerns::run_check(edited_steps, "harm to its tests", [&] {
    rewritten = rewritten_tests(objects, branch, comparison, repaired);
    return find_edited_steps(objects, branch, comparison, repaired);
  });

  Concerns& concerns = backport.remarks.concerns;
  const auto has_weakened_test = [&] {
    return std::ranges::find(concerns, ConcernKind::weakened_test, &Concern::kind) != concerns.end();
  };
  if (const Strings not_run = tests_not_run(verification.steps, !rewritten.empty());
      !not_run.empty() && !has_weakened_test()) {
    concerns.push_back({ConcernKind::weakened_test, "",
                        "after the repair, these tests of the change do not run: " + summarise(not_run)});
  }
  if (edited_steps.empty() && rewritten.empty() && !has_weakened_test()) return;

  for (auto& step : verification.steps) {
    if (step.kind != StepKind::verify) continue;
    const bool had_confirmed = withdraw_confirmation(step);
    if (!edited_steps.empty() && step.status == StepStatus::passed) {
      step.status = StepStatus::deferred;
      steps::add_detail(step, "it passed, but is no proof: " + edited_steps[0].detail);
    } else if (had_confirmed) {
      steps::add_detail(step,
                        fmt::format("the repair changed {}, so a failure without the fix confirms nothing",
                                    rewritten.empty() ? "what is tested" : summarise(rewritten, 3)));
    }
  }
}

}  // namespace backhaul::repair
