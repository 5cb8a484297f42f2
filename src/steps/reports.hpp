#pragma once

#include <optional>
#include <string>

#include "cases/report.hpp"
#include "steps/runner.hpp"

namespace backhaul::steps {

/// What one run of a step reported. With neither member, it is a command that goes by its exit code.
struct Reports {
  std::optional<cases::Cases> cases;
  std::string problem;  ///< Why they cannot be relied on.
};

/// Deletes the step's reports, so that only those of its next run are read.
void clear_reports(Runner& runner, const policy::Step& step);

Reports read_reports(Runner& runner, const policy::Step& step);

}  // namespace backhaul::steps
