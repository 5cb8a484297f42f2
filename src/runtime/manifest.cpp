#include "runtime/manifest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

namespace backhaul::runtime {
namespace {

/// TOML or INI as lines of `table.key=value`, without comments. A value that starts on the next line is read.
std::string flatten_tables(std::string_view text) {
  static const Pattern long_string_or_comment(
      R"re("""(?s:.*?)"""|'''(?s:.*?)'''|("(?:[^"\\\n]|\\.)*"|'[^'\n]*')|#.*|(?m:^[ \t]*;.*))re");
  static const Pattern heading(R"(^\s*\[+([^\],]+)\]+\s*$)");
  static const Pattern setting(R"(^\s*([\w"'][\w"'. -]*?)\s*[=:]\s*(.*))");
  static const Pattern decoration(R"(["'\s])");
  std::string table;
  std::string flat;
  for (const auto& line : split(long_string_or_comment.replace(std::string(text), R"(\1)"), '\n')) {
    if (const auto name = heading.find(line)) {
      table = decoration.replace(std::string((*name)[1]), "") + ".";
    } else if (const auto pair = setting.find(line)) {
      flat +=
          fmt::format("\n{}{}={}", table, decoration.replace(std::string((*pair)[1]), ""), trim((*pair)[2]));
    } else if (flat.ends_with('=')) {
      flat += trim(line);
    }
  }
  return flat;
}

/// The texts in the objects at the top of a JSON file, likewise.
std::string flatten_json(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  std::string flat;
  for (const auto& table : json.items()) {
    for (const auto& item : table.value().items()) {
      if (item.value().is_string())
        flat += fmt::format("\n{}.{}={}", table.key(), item.key(), item.value().get<std::string>());
    }
  }
  return flat;
}

/// For conditions that must all hold, such as `>=2.7, !=3.0.*, <4` or `14 - 18`.
std::optional<Series> lower_bound_of(const std::string& conditions, size_t length) {
  static const Pattern upper_end(R"(\s-\s.*)");
  static const Pattern condition(R"(([<>=!~^]*)\s*v?(\d{1,6})(?:\.(\d{1,6}))?([\w.*+-]*))");
  const std::string text = upper_end.replace(conditions, "");
  std::optional<Series> bound;
  std::vector<Series> excluded;
  for (const auto& found : condition.find_all(text)) {
    Series series{parse_number(found[2]).value_or(0), parse_number(found[3]).value_or(0)};
    if (series[0] != 0) series.resize(length);  // Node.js 0.10 and 0.12 are series of their own.
    if (found[1] == "!=" && found[4] == ".*") excluded.push_back(series);
    if (found[1].starts_with('<') || found[1] == "!=") continue;
    // To npm, `>14` rules out all of 14. To pip, `>3.6` allows 3.6.1.
    if (found[1] == ">" && series.size() == 1 && found[3].empty()) ++series.back();
    bound = std::max(bound, std::optional(series));
  }
  while (bound && has(excluded, *bound)) ++bound->back();
  return bound;
}

}  // namespace

std::optional<Series> oldest_allowed(const Runtime& runtime, const Manifest& manifest,
                                     std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const bool has_tables = manifest.file.ends_with(".toml") || manifest.file.ends_with(".cfg");
  const std::string lines = has_tables                         ? flatten_tables(text)
                            : manifest.file.ends_with(".json") ? flatten_json(text)
                                                               : std::string(text);
  const auto range = manifest.range.find(lines);
  if (!range) return std::nullopt;
  std::optional<Series> oldest;
  for (const auto& alternative : split((*range)[1], '|')) {
    const auto bound = lower_bound_of(alternative, runtime.series_length);
    if (!bound) return std::nullopt;
    oldest = std::min(oldest.value_or(*bound), *bound);
  }
  return oldest;
}

Release release_of(const Runtime& runtime, const Series& series) {
  return {&runtime, fmt::format("{}", fmt::join(series, "."))};
}

}  // namespace backhaul::runtime
