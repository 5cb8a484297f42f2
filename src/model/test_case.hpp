#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/names.hpp"

namespace backhaul {

enum class CaseStatus {
  passed,
  failed,
  skipped,
  error,  ///< Without the fix, it failed for lack of a name or a file, which shows no bug.
  flaky,  ///< It both passed and failed on the same files.
};
inline constexpr Names<CaseStatus, 5> case_status_name{{"passed", "failed", "skipped", "error", "flaky"}};

/// One of a change's own tests, or any test that failed. An absent status is that of a case that did not run.
struct TestCase {
  std::string name;
  /// Without the fix. One that fails on the backport was tried on the target as it is.
  std::optional<CaseStatus> before;
  std::optional<CaseStatus> after;  ///< On the backport.
  bool is_own = false;
  std::string change;   ///< In a backport of several changes, the reference of the one whose test it is.
  std::string message;  ///< The start of what it said when it failed.

  [[nodiscard]] bool confirms_fix() const {
    return is_own && before == CaseStatus::failed && after == CaseStatus::passed;
  }
  /// Whether it passed on the backport at least once.
  [[nodiscard]] bool has_passed() const { return after == CaseStatus::passed || after == CaseStatus::flaky; }
  /// Whether the target fails it too.
  [[nodiscard]] bool is_old_failure() const {
    return after == CaseStatus::failed && before == CaseStatus::failed;
  }
  [[nodiscard]] bool is_flaky() const { return before == CaseStatus::flaky || after == CaseStatus::flaky; }
  [[nodiscard]] bool is_new_failure() const {
    return after == CaseStatus::failed && !is_old_failure() && !is_flaky();
  }
};

using TestCases = std::vector<TestCase>;

/// How all the cases in a step's reports ended on the backport.
struct CaseCounts {
  size_t passed = 0;
  size_t failed = 0;
  size_t skipped = 0;
  size_t flaky = 0;
};

}  // namespace backhaul
