#include <fmt/format.h>

#include <map>
#include <set>

#include "cases/report.hpp"
#include "syntax/words.hpp"
#include "util/json.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::cases {
namespace {

struct GoTest {
  Case said;
  std::set<std::string> ends;  ///< With -count, it ends several times.

  /// One that starts and never ends has crashed or hung.
  [[nodiscard]] CaseStatus status() const {
    if (ends.contains("pass")) return ends.contains("fail") ? CaseStatus::flaky : CaseStatus::passed;
    return ends.contains("fail") || ends.empty() ? CaseStatus::failed : CaseStatus::skipped;
  }
};

/// By name. The package itself has an empty one.
using GoPackage = std::map<std::string, GoTest>;

void read_go_event(std::string_view line, std::map<std::string, GoPackage>& packages) {
  const auto event = nlohmann::json::parse(line, nullptr, false);
  if (!event.is_object()) reject_report("a line of it is not whole JSON");
  const auto member = [&](const char* key) {
    const auto found = event.find(key);
    return found != event.end() && found->is_string() ? found->get<std::string>() : "";
  };
  const std::string action = member("Action");
  const std::string test = member("Test");
  const std::string output = member("Output");
  if (action.starts_with("build-") || test.starts_with("Benchmark")) return;
  GoPackage& package = packages[member("Package")];
  if (test.empty() && output.starts_with("ok ") && contains(output, "\t(cached)"))
    reject_report("Go took its results from a cache and ran nothing; pass -count=1");
  if (!syntax::starts_with_any(trim(output), {"=== ", "--- "})) add_text(package[test].said, trim(output));
  if (syntax::is_one_of(action, {"run", "start"})) package.try_emplace(test);
  if (syntax::is_one_of(action, {"pass", "fail", "skip"})) package[test].ends.insert(action);
}

void add_go_cases(Cases& cases, const std::string& name, const GoPackage& package) {
  Cases tests;
  for (const auto& [bare, test] : package) {
    if (!bare.empty()) tests.push_back({name, bare, test.status(), test.said.text});
  }
  for (auto& one : tests) {
    const auto from = [&](char next) {
      return std::ranges::lower_bound(tests, one.bare + next, {}, &Case::bare);
    };
    sum_up(one, {from('/'), from('/' + 1)});
  }
  append(cases, tests);
  // It did not build, or it failed outside its tests.
  const auto itself = package.find("");
  if (itself != package.end() && itself->second.status() == CaseStatus::failed &&
      std::ranges::none_of(tests, &Case::has_failed))
    cases.push_back({"", name, CaseStatus::failed, itself->second.said.text});
}

}  // namespace

Cases read_go_json(std::string_view text) {
  // Before Go 1.24, this line was not JSON.
  static const Pattern not_built(R"(^FAIL\s+(\S+) \[\w+ failed\])");
  std::map<std::string, GoPackage> packages;
  for (const auto& line : split_lines(text)) {
    if (line.starts_with('{')) read_go_event(line, packages);
    if (const auto found = not_built.find(line)) add_text(packages[std::string((*found)[1])][""].said, line);
  }
  Cases cases;
  for (const auto& [name, package] : packages) add_go_cases(cases, name, package);
  return cases;
}

}  // namespace backhaul::cases
