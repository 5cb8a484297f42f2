#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/test_case.hpp"

/// Test cases: reading them from reports, and telling which are a change's own.
namespace backhaul::cases {

/// One case of one run, as its report has it.
struct Case {
  std::string group;  ///< Its class, package or the tests around it.
  std::string bare;   ///< The name by which its runner selects it.
  CaseStatus status = CaseStatus::passed;
  std::string text;    ///< What it said, if it failed or was skipped.
  std::string file;    ///< Its source file, if the report says.
  std::string suite;   ///< The name of the JUnit suite around it.
  std::string report;  ///< The name of the report's file.
  std::string name;    ///< What it is known by. No other case of the run has it.

  [[nodiscard]] bool has_failed() const {
    return status == CaseStatus::failed || status == CaseStatus::flaky;
  }
};

using Cases = std::vector<Case>;

/// Each throws a usage error that says why the report cannot be relied on. They leave `name` empty.
/// `read_junit` gives nothing for XML of another kind.
std::optional<Cases> read_junit(std::string_view text);
Cases read_tap(std::string_view text);
Cases read_go_json(std::string_view text);

/// The cases of a report in any of those formats. Nothing if the file is something else, such as a log.
std::optional<Cases> read_report(const std::string& file_name, std::string_view text);

/// Gives the cases of one run their names.
void name_cases(Cases& cases);

/// Adds to what a case said. Of a long text, the start and the end are kept.
void add_text(Case& one, std::string_view more);

/// A test whose subtests were all skipped has not passed, and one that failed says what they said.
void sum_up(Case& parent, std::span<const Case> subtests);

[[noreturn]] void reject_report(const std::string& why);

}  // namespace backhaul::cases
