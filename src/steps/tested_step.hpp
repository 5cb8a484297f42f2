#pragma once

#include <map>

#include "cases/own_cases.hpp"
#include "cases/tally.hpp"
#include "steps/step_run.hpp"

namespace backhaul::steps {

/// One change of a backport: the commits before and after it.
struct Part {
  std::string change;  ///< Its reference. Empty if the backport has no other.
  git::Oid before;
  git::Oid after;
};

using Parts = std::vector<Part>;

/// All that is known of one verify step, from its runs on the backport, on the target and without the fix.
struct TestedStep {
  struct Own {
    Part part;
    cases::OwnCases cases;
    std::map<std::string, TestCase> without_fix;  ///< By name: how each ended there, and what it said.
  };

  policy::Step step;
  StepInputs inputs;
  StepRun first;      ///< On the backport.
  StepResult result;  ///< Until `conclude`, by the exit code.
  cases::Tally on_backport;
  cases::Tally on_target;
  std::vector<Own> own;     ///< For each change that has tests.
  bool ends_worse = false;  ///< Than on the target, in a way that no case shows.

  [[nodiscard]] bool has_cases() const { return on_backport.runs() > 0; }
  [[nodiscard]] bool is_added(const std::string& name) const;
  /// The cases that fail on the backport, and that the target may fail too.
  [[nodiscard]] Strings possibly_old_failures() const;
  /// The cases that are flaky on the target, and have only failed on the backport.
  [[nodiscard]] Strings flaky_without_a_pass() const;
  /// The cases that pass on the backport, and would confirm that change's fix by failing without it.
  [[nodiscard]] Strings could_confirm(const Own& of) const;
  /// Whether it has failed, whatever the target does.
  [[nodiscard]] bool has_surely_failed() const;
  /// The step with a time limit that is enough for what passed with the fix, and ends a hang without it.
  [[nodiscard]] policy::Step bounded_step() const;
};

/// The changed files that match the step's `tests`. For a step without any, those that are named as tests
/// are.
cases::TestFiles test_files_of(const git::Objects& objects, const policy::Step& step,
                               const cases::FileChanges& changes);

StepInputs inputs_for(const git::Objects& objects, const policy::Step& step,
                      const cases::FileChanges& changes);

/// The inputs for running only some cases again.
StepInputs with_cases(StepInputs inputs, const cases::Tally& tally, const Strings& names);

/// The step's result, going by its cases if it has any.
StepResult conclude(const TestedStep& tested);

/// The start of what a case said.
std::string message_of(const cases::Case& one);

}  // namespace backhaul::steps
