#include "steps/verify.hpp"

#include <fmt/format.h>

#include "util/interrupt.hpp"

namespace backhaul::steps {
namespace {

void add_detail(StepResult& result, const std::string& text) {
  result.detail += (result.detail.empty() ? "" : "; ") + text;
}

/// The step's test files that the change adds or edits.
git::Edits changed_tests(const policy::Step& step, const std::vector<git::FileChange>& changes) {
  git::Edits tests;
  for (const auto& change : changes) {
    if (change.after && change.after->is_blob() && any_matches(step.tests, change.path) &&
        !contains(change.path, "\n"))
      tests[change.path] = change.after;
  }
  return tests;
}

/// Runs one step, and then puts back the tracked files that it changed.
StepResult run_on_tree(Runner& runner, const policy::Step& step, const git::Edits& tests) {
  Environment extra;
  if (!tests.empty() && !runner.obstacle(step)) {
    std::string list;
    for (const auto& test : tests) list += test.first + "\n";
    const fs::path file = runner.checkout().side() / "changed-tests";
    write_file(file, list);
    extra["BACKHAUL_CHANGED_TESTS"] = file;
  }
  Runner::Run run = runner.run(step, StepKind::verify, extra);
  if (!run.started) return run.result;
  run.result.tree = runner.repo().objects().tree_of(runner.commit()).hex();
  run.result.modified = runner.checkout().edited();
  if (!run.result.modified.empty()) {
    add_detail(run.result, fmt::format("it changed {}, which was undone", summarise(run.result.modified)));
    // Python and some build tools tell a file's versions apart by its time in whole seconds.
    pause_for(std::chrono::seconds(1));
    runner.move_to(runner.commit());
  }
  return run.result;
}

/// Builds the runner's commit as the steps before `steps[index]` do, runs that one, and records how it ends.
void run_before(Runner& runner, size_t index, const git::Edits& tests, StepResults& results) {
  const auto& steps = runner.branch().steps.verify;
  const auto run = [&](const policy::Step& step, const git::Edits& files) {
    const StepResult result = run_on_tree(runner, step, files);
    if (!result.log.empty()) fs::remove(result.log);
    return result.status;
  };
  Strings failed;
  for (size_t i = 0; i < index; ++i) {
    if (steps[i].tests.empty() && !results[i].tree.empty() && run(steps[i], {}) == StepStatus::failed)
      failed.push_back("'" + steps[i].name + "'");
  }
  const StepStatus status = run(steps[index], tests);
  // After a failed build, tests that pass may have found no test to run, or an older build.
  if (status == StepStatus::failed || (status == StepStatus::passed && failed.empty()))
    results[index].before = status;
  if (!failed.empty())
    add_detail(results[index], fmt::format("without the fix, {} fails", join(failed, ", ")));
}

void try_without_fix(Runner& runner, const git::Oid& base, size_t index, const git::Edits& tests,
                     StepResults& results) {
  git::Objects& objects = runner.repo().objects();
  const git::Oid head = runner.commit();
  git::Oid tree;
  try {
    tree = objects.edit_tree(objects.tree_of(base), tests);
  } catch (const Error& error) {
    return add_detail(results[index],
                      fmt::format("its tests do not fit on the target alone: {}", error.what()));
  }
  if (tree == objects.tree_of(head)) {
    results[index].before = StepStatus::passed;
    return add_detail(results[index], "the change has nothing but tests");
  }
  runner.repo().progress().note(
      fmt::format("{}: trying '{}' without the fix", runner.branch().name, results[index].name));
  runner.start_afresh(objects.write_carrier(tree, {base}, "The change's tests alone"));
  run_before(runner, index, tests, results);
  runner.move_to(head);
}

}  // namespace

StepResults verify(Runner& runner, const git::Oid& base, const std::string& last) {
  const git::Objects& objects = runner.repo().objects();
  const auto& steps = runner.branch().steps.verify;
  if (steps.empty()) return {};
  const auto changes = objects.diff(objects.tree_of(base), objects.tree_of(runner.commit()));
  runner.start_afresh(runner.commit());
  StepResults results;
  for (const auto& step : steps) {
    const git::Edits tests = changed_tests(step, changes);
    if (any_with(results, StepStatus::failed)) {
      results.push_back({.name = step.name, .detail = "an earlier step failed"});
    } else if (step.run.empty()) {
      results.push_back({.name = step.name,
                         .status = StepStatus::deferred,
                         .detail = "it runs in the repository's CI, once the branch is pushed"});
    } else if (!step.tests.empty() && tests.empty()) {
      results.push_back({.name = step.name, .detail = "the change touches no file that matches `tests`"});
    } else {
      results.push_back(run_on_tree(runner, step, tests));
    }
    if (step.name == last) break;
  }
  if (any_with(results, StepStatus::failed)) return results;
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].status == StepStatus::passed && !steps[i].tests.empty() && steps[i].before)
      try_without_fix(runner, base, i, changed_tests(steps[i], changes), results);
  }
  return results;
}

}  // namespace backhaul::steps
