#include "steps/verify.hpp"

#include <fmt/format.h>

#include "steps/not_run.hpp"
#include "steps/test_files.hpp"
#include "workspace/write_watch.hpp"

namespace backhaul::steps {
namespace {

void add_detail(StepResult& result, const std::string& text) {
  result.detail += (result.detail.empty() ? "" : "; ") + text;
}

/// Runs one step. If it changes tracked files, they are put back and it does not count as passed.
Runner::Run run_on_tree(Runner& runner, const policy::Step& step, const git::Edits& tests) {
  if (runner.obstacle(step)) return runner.run(step, StepKind::verify);
  Environment extra;
  if (!tests.empty()) {
    std::string list;
    for (const auto& test : tests) list += test.first + "\n";
    const fs::path file = runner.checkout().side() / "changed-tests";
    write_file(file, list);
    extra["BACKHAUL_CHANGED_TESTS"] = file;
  }
  workspace::WriteWatch watch(runner.checkout().path(), runner.checkout().tracked());
  Runner::Run run = runner.run(step, StepKind::verify, extra, {.meanwhile = [&] { watch.read_events(); }});
  if (!run.started) return run;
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
  runner.cache().discard();
  runner.move_to(runner.commit());
  return run;
}

/// What a step's tests showed on the target.
struct Trial {
  std::optional<StepStatus> status;  ///< None if they did not get to run.
  std::string detail;
  std::string tail;
};

/// Builds the runner's commit with `builds`, and then runs the tests.
Trial build_and_test(Runner& runner, const std::vector<policy::Step>& builds, const policy::Step& step,
                     const git::Edits& tests) {
  const auto attempt = [&](const policy::Step& one, const git::Edits& files) {
    Runner::Run run = run_on_tree(runner, one, files);
    if (!run.result.log.empty()) fs::remove(run.result.log);
    return run;
  };
  for (const auto& build : builds) {
    const StepResult built = attempt(build, {}).result;
    if (built.status == StepStatus::passed) continue;
    return {.detail = fmt::format("its tests could not run without the fix, because '{}' {}", build.name,
                                  built.status == StepStatus::failed ? "fails" : "is no proof there"),
            .tail = built.tail};
  }
  const Runner::Run run = attempt(step, tests);
  const StepResult& result = run.result;
  if (result.status == StepStatus::deferred)
    return {.detail = "its run without the fix does not count: " + result.detail};
  if (run.found_no_program())
    return {.detail = "its command could not run without the fix", .tail = result.tail};
  return {result.status, run.exit_code < 0 ? "without the fix it timed out" : "", result.tail};
}

/// Tries a step's tests on `base`. A result counts only if it is the fix that made the difference.
Trial try_without_fix(Runner& runner, const git::Oid& base, const std::vector<policy::Step>& builds,
                      const policy::Step& step, const std::vector<git::FileChange>& changes) {
  git::Objects& objects = runner.repo().objects();
  const git::Oid head = runner.commit();
  const git::Edits tests = changed_tests(step, changes);
  const auto try_with = [&](git::Edits files) -> Trial {
    files.insert(tests.begin(), tests.end());
    git::Oid tree;
    try {
      tree = objects.edit_tree(objects.tree_of(base), files);
    } catch (const Error& error) {
      return {.detail = fmt::format("its tests do not fit on the target alone: {}", error.what())};
    }
    if (tree == objects.tree_of(head)) return {StepStatus::passed, "the change has nothing but tests"};
    runner.repo().progress().note(
        fmt::format("{}: trying '{}' without the fix", runner.branch().name, step.name));
    runner.start_afresh(objects.write_carrier(tree, {base}, "The change's tests alone"));
    Trial trial = build_and_test(runner, builds, step, tests);
    runner.move_to(head);
    return trial;
  };
  const git::Edits helpers = test_helpers(objects, tests, changes);
  Trial helped = try_with(helpers);
  if (helpers.empty() || helped.status != StepStatus::passed) return helped;
  // Either they need no fix, or it is among the helpers.
  Trial alone = try_with({});
  if (alone.status == StepStatus::passed) return alone;
  Strings paths;
  for (const auto& helper : helpers) paths.push_back(helper.first);
  return {.detail = fmt::format("to pass on the target, its tests need only {}", summarise(paths)),
          .tail = alone.tail};
}

}  // namespace

std::optional<std::string> first_doubtful(const StepResults& results) {
  for (const auto& step : results) {
    if (step.status == StepStatus::deferred && !step.tree.empty()) return step.name;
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
      results.push_back(skipped_after_failure(step));
    } else if (step.run.empty()) {
      results.push_back(deferred_to_ci(step));
    } else if (!step.tests.empty() && tests.empty()) {
      results.push_back(skipped(step, StepKind::verify, "the change touches no file that matches `tests`"));
    } else {
      results.push_back(counted_after(results, run_on_tree(runner, step, tests).result));
    }
    if (step.name == last) break;
  }
  if (any_with(results, StepStatus::failed)) return results;
  std::vector<policy::Step> builds;
  for (size_t i = 0; i < results.size(); ++i) {
    StepResult& result = results[i];
    if (steps[i].tests.empty()) {
      if (!result.tree.empty()) builds.push_back(steps[i]);
    } else if (result.status == StepStatus::passed && steps[i].before) {
      const Trial trial = try_without_fix(runner, base, builds, steps[i], changes);
      result.before = trial.status;
      result.before_tail = trial.tail;
      if (!trial.detail.empty()) add_detail(result, trial.detail);
    }
  }
  return results;
}

}  // namespace backhaul::steps
