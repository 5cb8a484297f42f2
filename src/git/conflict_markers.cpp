#include "git/conflict_markers.hpp"

#include <algorithm>
#include <map>

#include "util/pattern.hpp"

namespace backhaul::git {
namespace {

/// A line that looks like a marker, with the two before it and the one after it, all trimmed.
struct MarkerLine {
  std::string_view second_above;
  std::string_view above;
  std::string_view line;
  std::string_view below;
};

std::vector<MarkerLine> marker_lines(std::string_view text, size_t width) {
  static const Pattern opens_or_closes(R"(^(?:<{7,}|>{7,}|\|{7,})(?: |$))");
  const std::string divider(width, '=');
  const auto lines = split_lines(text);
  const auto at = [&](size_t index) { return index < lines.size() ? trim(lines[index]) : ""; };
  std::vector<MarkerLine> found;
  for (size_t i = 0; i < lines.size(); ++i) {
    // The line above a heading is judged with the one below it.
    const bool is_overline = at(i + 2) == divider && at(i + 1).size() <= width && at(i - 1).empty();
    if (at(i) == divider ? !is_overline : opens_or_closes.matches(at(i)))
      found.push_back({at(i - 2), at(i - 1), at(i), at(i + 1)});
  }
  return found;
}

/// A divider that is left over follows the target's last line, so a heading needs a title of its own.
bool underlines_a_title(const std::string& path, const MarkerLine& marker, const Strings& earlier) {
  static const Pattern fitting_word(R"(^[A-Z][a-z]{6}$)");  // As in a docstring, whatever the file is.
  static const Pattern markdown(R"((?i)\.(?:md|markdown|mdx)$)");
  static const Pattern restructured_text(R"((?i)\.re?st$)");
  static const Pattern title(R"(^[^-*+#>|])");
  if (marker.line[0] != '=') return false;
  if (fitting_word.matches(marker.above)) return true;
  const bool stands_alone = marker.second_above.empty() || marker.second_above == marker.line;
  const bool fits = markdown.matches(path) ||
                    (restructured_text.matches(path) && marker.above.size() <= marker.line.size());
  return stands_alone && fits && title.matches(marker.above) &&
         std::ranges::none_of(earlier, [&](const std::string& text) {
           return std::ranges::any_of(split_lines(text),
                                      [&](auto line) { return trim(line) == marker.above; });
         });
}

bool is_in_the_same_place(const MarkerLine& a, const MarkerLine& b) {
  const bool same_above = a.above == b.above;
  const bool same_below = a.below == b.below;
  return a.line == b.line &&
         ((same_above && same_below) || (same_above && !a.above.empty()) || (same_below && !a.below.empty()));
}

}  // namespace

bool has_leftover_markers(const std::string& path, std::string_view text, const Strings& earlier,
                          size_t width) {
  const auto markers = marker_lines(text, width);
  if (markers.empty()) return false;
  std::vector<MarkerLine> known;
  size_t fewest = earlier.empty() ? 0 : markers.size();
  for (const auto& version : earlier) {
    const auto own = marker_lines(version, width);
    fewest = std::min(fewest, own.size());
    append(known, own);
  }
  // Where the file has no more than it ever had, an edit may have given one of them other neighbours.
  return std::ranges::any_of(markers, [&](const MarkerLine& marker) {
    const auto is_it = [&](const MarkerLine& other) {
      return fewest == markers.size() ? marker.line == other.line : is_in_the_same_place(marker, other);
    };
    return std::ranges::none_of(known, is_it) && !underlines_a_title(path, marker, earlier);
  });
}

Strings marked_files(const Objects& objects, const std::vector<Conflict>& conflicts, const Oid& before,
                     const Oid& after) {
  std::map<std::string, Strings> earlier;
  for (const auto& conflict : conflicts)
    earlier[conflict.path] = {objects.content(conflict.target), objects.content(conflict.source)};
  for (const auto& change : objects.diff(before, after))
    earlier.try_emplace(change.path, Strings{objects.content(change.before)});
  // The attribute `conflict-marker-size` makes them wider.
  static const Pattern wide_opening(R"((?m)^(<{8,}) )");
  Strings marked;
  for (const auto& [path, versions] : earlier) {
    const std::string conflicted = objects.content(objects.leaf(before, path));
    const auto opening = wide_opening.find(conflicted);
    if (has_leftover_markers(path, objects.content(objects.leaf(after, path)), versions,
                             opening ? (*opening)[1].size() : 7))
      marked.push_back(path);
  }
  return marked;
}

}  // namespace backhaul::git
