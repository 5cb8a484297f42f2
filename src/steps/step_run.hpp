#pragma once

#include <chrono>

#include "steps/reports.hpp"
#include "steps/runner.hpp"

namespace backhaul::steps {

/// What a verify step is told of the change.
struct StepInputs {
  Strings files;  ///< BACKHAUL_CHANGED_FILES
  Strings tests;  ///< BACKHAUL_CHANGED_TESTS
  Strings cases;  ///< BACKHAUL_CASES
};

/// One run of a verify step. Its `result` goes by the exit code alone.
struct StepRun : Runner::Run {
  Reports reports;
  std::chrono::steady_clock::duration took{};
  Strings refused_to_cases;  ///< What its tests may have lacked, and the keys that allow it.

  [[nodiscard]] bool timed_out() const { return exit_code < 0; }
  [[nodiscard]] bool has_case(CaseStatus status) const;
  /// Whether its reports account for how it ended. A runner may exit with an error if it skipped every test.
  [[nodiscard]] bool is_explained() const;
  /// Whether later steps can use what it built: it passed, or only tests failed in it.
  [[nodiscard]] bool has_built() const {
    return started && !is_doubtful && (exit_code == 0 || is_explained());
  }
};

/// Runs a step on the runner's commit. If it changes tracked files, they are put back and it is doubtful.
StepRun run_verify_step(Runner& runner, const policy::Step& step, const StepInputs& inputs);

/// The same for a run that only serves to compare with, and whose log is not kept.
StepRun run_to_compare(Runner& runner, const policy::Step& step, const StepInputs& inputs);

void add_detail(StepResult& result, const std::string& text);

}  // namespace backhaul::steps
