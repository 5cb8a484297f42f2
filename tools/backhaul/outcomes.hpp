#pragma once

#include "invocation.hpp"
#include "report/release.hpp"

namespace backhaul::cli {

/// A summary says what was done, and a dry run lists its writes in place of that.
inline report::Outcome as_shown(report::Outcome outcome, const Settings& settings) {
  if (settings.dry_run && outcome.result.can_proceed()) outcome.summary = "nothing stands in the way";
  return outcome;
}

/// Prints outcomes as text, or their results as JSON, and gives the exit code.
inline int finish(Invocation& invocation, const report::Outcomes& outcomes) {
  Console& console = invocation.console();
  Results results;
  for (const auto& outcome : outcomes) results.push_back(outcome.result);
  if (console.wants_json()) return invocation.finish(results);
  for (const auto& outcome : outcomes)
    console.print(report::terminal_report(as_shown(outcome, invocation.settings()), console.style()));
  invocation.end_report({});
  return exit_code(results);
}

}  // namespace backhaul::cli
