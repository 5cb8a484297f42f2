#pragma once

#include <set>
#include <string>

#include "cases/report.hpp"
#include "cases/test_files.hpp"

namespace backhaul::cases {

/// Which of a run's cases belong to a change, by their names.
struct OwnCases {
  std::set<std::string> changed;  ///< The tests that it adds or edits; failing that, those of its test files.
  std::set<std::string> related;  ///< Those, and any other case that would show its fix by starting to pass.
  std::set<std::string> added;    ///< Those of `changed` that the target cannot have.
  std::set<std::string>
      ambiguous;          ///< Those of `related` that may be of another file, and so confirm nothing.
  Strings missing;        ///< Its tests that no report has.
  TestFiles files;        ///< Its files that turned out to be tests, or data for them.
  bool is_guess = false;  ///< No case could be tied to its files, so all are taken for its own.

  /// Whether the case was written for the fix, as far as is known.
  [[nodiscard]] bool is_likely(const std::string& name) const { return !is_guess && changed.contains(name); }
};

/// How many tests of that name the step may have run from other files.
using CountNamesakes = std::function<size_t(const TestFile&, const TestFile::Test&)>;

/// `runs_only_these` says that the command was told which files to run.
OwnCases find_own_cases(const TestFiles& files, const Cases& cases, bool runs_only_these,
                        const CountNamesakes& count_namesakes);

}  // namespace backhaul::cases
