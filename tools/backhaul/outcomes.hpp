#pragma once

#include "invocation.hpp"
#include "report/release.hpp"

namespace backhaul::cli {

/// Prints outcomes as text, or their results as JSON, and gives the exit code.
inline int finish(Invocation& invocation, const report::Outcomes& outcomes) {
  Console& console = invocation.console();
  Results results;
  for (const auto& outcome : outcomes) {
    append(results.emplace_back(outcome.result).warnings, outcome.done);
    if (!console.wants_json()) console.print(report::terminal_report(outcome, console.style()));
  }
  if (console.wants_json()) return invocation.finish(results);
  invocation.end_report({});
  return exit_code(results);
}

}  // namespace backhaul::cli
