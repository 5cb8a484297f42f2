#pragma once

#include <fmt/format.h>

#include "model/result.hpp"
#include "report/escape.hpp"
#include "report/verdict.hpp"

/// What descriptions and comments are both made of. A part that is a block starts with an empty line.
namespace backhaul::report {

inline constexpr Quoting md_quoting{md_code, md_inert};
inline constexpr size_t md_listed = 40;
inline constexpr const char* md_concern = "**Concern:** ";

/// A list of the first items, each rendered by `line`.
template <typename T, typename Line>
std::string md_list(const std::vector<T>& items, Line line, size_t most = md_listed) {
  std::string text = items.empty() ? "" : "\n";
  for (size_t i = 0; i < std::min(items.size(), most); ++i) text += "- " + line(items[i]) + "\n";
  if (items.size() > most) text += fmt::format("- and {} more\n", items.size() - most);
  return text;
}

std::string md_names(const Strings& names, size_t most = md_listed);
std::string md_change(const Change& change);
/// A table's row, of cells that are Markdown already.
std::string md_row(const Strings& cells);
/// A table's first row, and the line under it.
std::string md_header(const Strings& titles);
/// Blocks that a click on `summary` shows. Nothing if there are none.
std::string md_folded(std::string_view summary, const std::string& blocks);

/// The verdict on `change` and its reasons. For null, that on the whole backport.
std::string md_verdict(const Result& result, const Change* change);
std::string md_concerns(const Concerns& concerns);
std::string md_warnings(const Strings& warnings);
/// The conflicts that are left, and how to settle them.
std::string md_conflicts(const Result& result);
/// Each failed step, with the end of its output.
std::string md_failures(const StepResults& steps);
/// What the agent said, and if it gave up, its best attempt.
std::string md_repair(const Result& result);

}  // namespace backhaul::report
