#include "cases/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "syntax/words.hpp"
#include "util/error.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::cases {

void reject_report(const std::string& why) {
  throw Error(ErrorKind::usage, why, "");
}

std::optional<Cases> read_report(const std::string& file_name, std::string_view text) {
  static const Pattern go_event(R"((?m)^\{.*"Action" *:)");
  static const Pattern tap_line(R"((?m)^(?:TAP version \d|1\.\.\d|(?:not )?ok(?: +\d| +-|\r?$)))");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const bool is_log = syntax::ends_with_any(file_name, {".log", ".txt", ".html"});
  std::optional<Cases> cases;
  if (file_name.ends_with(".xml") || (!is_log && trim(text).starts_with('<'))) {
    cases = read_junit(text);
  } else if (go_event.matches(text)) {
    cases = read_go_json(text);
  } else if (file_name.ends_with(".tap") || tap_line.matches(text)) {
    cases = read_tap(text);
  }
  if (!cases) return std::nullopt;
  for (auto& one : *cases) one.report = file_name;
  return cases;
}

void name_cases(Cases& cases) {
  std::unordered_map<std::string, int> seen;
  for (auto& one : cases) {
    const bool says_group =
        one.group.empty() || one.bare == one.group || one.bare.starts_with(one.group + ".");
    const std::string name = says_group ? one.bare : one.group + "." + one.bare;
    const int count = ++seen[name];
    one.name = count == 1 ? name : fmt::format("{} (no. {})", name, count);
  }
}

void sum_up(Case& parent, std::span<const Case> subtests) {
  const auto was_skipped = [](const Case& one) { return one.status == CaseStatus::skipped; };
  if (parent.status == CaseStatus::passed && !subtests.empty() && std::ranges::all_of(subtests, was_skipped))
    parent.status = CaseStatus::skipped;
  for (const auto& one : subtests) {
    if (parent.has_failed() && one.has_failed()) add_text(parent, one.text);
  }
}

void add_text(Case& one, std::string_view more) {
  constexpr size_t half = size_t{32} << 10U;
  if (more.empty()) return;
  one.text += more;
  if (!more.ends_with('\n')) one.text += '\n';
  if (one.text.size() > 4 * half) one.text.erase(half, one.text.size() - 2 * half);
}

}  // namespace backhaul::cases
