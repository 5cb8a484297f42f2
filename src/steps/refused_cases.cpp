#include "steps/refused_cases.hpp"

#include <fmt/format.h>

#include "steps/test_needs.hpp"
#include "syntax/language.hpp"
#include "util/pattern.hpp"

namespace backhaul::steps {
namespace {

/// Tests, their helpers, such as `conftest.py` and `internal/testutil`, and their runners' settings.
bool is_test_code(std::string_view path) {
  static const Pattern named("(?i)test|mocha|jest|karma|playwright|cypress|noxfile");
  return syntax::is_test_file(path) || named.matches(path);
}

/// Of a file that lists a project's commands, only the lines about tests count.
template <typename Visit>
void for_each_source_file(const workspace::Checkout& checkout, bool tests_only, Visit visit) {
  static const Pattern of_commands(R"((?:^|/)(?:package\.json|(?:GNUm|M)akefile)$)");
  for (const auto& path : checkout.tracked()) {
    const bool lists_commands = of_commands.matches(path);
    if (!lists_commands && (!syntax::language_of(path).is_code() || (tests_only && !is_test_code(path))))
      continue;
    const fs::path file = checkout.path() / path;
    std::error_code unreadable;
    if (!fs::is_regular_file(fs::symlink_status(file, unreadable))) continue;
    std::string code = read_if_present(file);
    if (lists_commands) {
      Strings lines = split(code, '\n');
      std::erase_if(lines, [](const std::string& line) { return !contains(line, "test"); });
      code = join(lines, "\n");
    }
    visit(path, code);
  }
}

/// What the cases that did not pass gave as their reasons.
std::string reasons_of(const StepRun& run) {
  std::string said;
  for (const auto& one : run.reports.cases.value_or(cases::Cases())) {
    if (one.status != CaseStatus::passed && one.status != CaseStatus::flaky) said += one.text + "\n";
  }
  return said;
}

Strings advice_on_paths(const StepRun& run, const workspace::Checkout& checkout, const std::string& reasons) {
  std::string said = reasons;
  if (run.has_case(CaseStatus::failed)) said += run.tail + "\n";
  if (run.has_case(CaseStatus::skipped) && run.refusals.view.confined) {
    std::set<std::string, std::less<>> skipped;
    for (const auto& one : *run.reports.cases) {
      if (one.status == CaseStatus::skipped) skipped.insert(one.bare.substr(0, one.bare.find_first_of("[/")));
    }
    for_each_source_file(checkout, true, [&](const std::string&, const std::string& code) {
      for (const auto& path : home_paths_near(code, skipped, reasons)) said += path + "\n";
    });
  }
  return run.refusals.named_in(said);
}

std::string advice_on_secrets(const std::string& who, const Strings& names) {
  return fmt::format(
      "{} {}, which the step does not get: start the step with `unset {}` to do without, or name it in "
      "`secrets`",
      who, summarise(names, 3), join(names, " "));
}

Strings advice_on_secrets(const StepRun& run, const workspace::Checkout& checkout, const std::string& said) {
  const workspace::Refusals& refusals = run.refusals;
  Strings named = said.empty() ? Strings() : refusals.secrets_missed_in(said);
  for (const auto line : split_lines(run.tail)) {
    if (!contains(lower(line), "skip")) continue;
    for (const auto& name : refusals.withheld_in(line)) add_once(named, name);
  }
  if (!named.empty()) return {advice_on_secrets("its tests speak of", named)};

  const bool lacks_a_login = speaks_of_a_missing_login(said);
  std::string reader;
  for_each_source_file(checkout, !lacks_a_login && !speaks_of_a_missing_setting(said),
                       [&](const std::string& path, const std::string& code) {
                         for (const auto& name : refusals.withheld) {
                           if (has(named, name) || !reads_variable(code, name)) continue;
                           named.push_back(name);
                           if (reader.empty()) reader = path;
                         }
                       });
  // The code may put the name together as it runs.
  if (named.empty() && lacks_a_login)
    return {advice_on_secrets("a test lacks a login, which may be in", refusals.withheld)};
  if (named.empty()) return {};
  return {
      advice_on_secrets(named.size() == 1 ? reader + " reads" : "code such as " + reader + " reads", named)};
}

}  // namespace

Strings find_refused_to_cases(const StepRun& run, const workspace::Checkout& checkout) {
  const std::string said = reasons_of(run);
  Strings advice = said.empty() ? Strings() : advice_on_paths(run, checkout, said);
  if (!run.refusals.withheld.empty()) append(advice, advice_on_secrets(run, checkout, said));
  return advice;
}

}  // namespace backhaul::steps
