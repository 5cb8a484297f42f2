#include "steps/refused_cases.hpp"

#include <fmt/format.h>

#include "syntax/language.hpp"
#include "util/pattern.hpp"

namespace backhaul::steps {
namespace {

bool is_of_tests(std::string_view path) {
  return syntax::is_test_file(path) ||
         syntax::language_of(path).fixtures.matches(fs::path(path).filename().native());
}

/// A test that skips itself seldom names the variable, but its code does. If it speaks of a login, the code
/// under test may be what reads it.
Strings secrets_in_code(const workspace::Refusals& refusals, const workspace::Checkout& checkout,
                        std::string_view said) {
  static const Pattern login(R"((?i)token|secret|credential|api.?key|password|log(?:ged)?.?in\b|\bauth)");
  const bool reads_all = login.matches(said);
  Strings named;
  for (const auto& path : checkout.tracked()) {
    const fs::path file = checkout.path() / path;
    std::error_code unreadable;
    if (!syntax::language_of(path).is_code() || !(reads_all || is_of_tests(path)) ||
        !fs::is_regular_file(fs::symlink_status(file, unreadable)))
      continue;
    for (const auto& name : refusals.withheld_in(read_if_present(file))) add_once(named, name);
  }
  return named;
}

}  // namespace

Strings find_refused_to_cases(const StepRun& run, const workspace::Checkout& checkout) {
  if (!run.reports.cases) return {};
  std::string said;
  for (const auto& one : *run.reports.cases) {
    if (one.status != CaseStatus::passed && one.status != CaseStatus::flaky) said += one.text + "\n";
  }
  if (said.empty()) return {};
  const workspace::Refusals& refusals = run.refusals;
  Strings advice = refusals.named_in(run.has_case(CaseStatus::failed) ? run.tail + "\n" + said : said);
  Strings missed = refusals.secrets_missed_in(said);
  if (missed.empty() && !refusals.withheld.empty()) missed = secrets_in_code(refusals, checkout, said);
  if (!missed.empty()) {
    advice.push_back(
        fmt::format("it does not get {}: name that in its `secrets`, or do without it by giving it an empty "
                    "value in `env`",
                    summarise(missed, 3)));
  }
  return advice;
}

}  // namespace backhaul::steps
