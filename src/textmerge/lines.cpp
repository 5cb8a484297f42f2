#include "textmerge/lines.hpp"

#include <algorithm>
#include <array>

#include "textmerge/words.hpp"

namespace backhaul::textmerge {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr size_t farthest_slide = 100;

/// How badly a boundary before `lines[at]` cuts the text: best at the margin, and after a blank line.
long cut_cost(PieceSpan lines, size_t at) {
  size_t next = at;
  while (next < lines.size() && next < at + 4 && is_blank(lines[next])) ++next;
  if (next == lines.size()) return at == next ? 0 : 2;
  const long cost = 4 * static_cast<long>(depth(lines[next])) + (has_words(lines[next]) ? 0 : 6);
  if (next > at) return cost + 2;
  return at == 0 || is_blank(lines[at - 1]) ? cost : cost + 3;
}

Hunk shifted(Hunk hunk, long by) {
  return {{hunk.from.begin + by, hunk.from.end + by}, {hunk.to.begin + by, hunk.to.end + by}};
}

/// How far to move a pure insertion or removal, within `room` of the old lines. Joining a neighbour wins.
long best_slide(const Hunk& hunk, PieceSpan from, PieceSpan to, Range room) {
  const PieceSpan lines = hunk.from.empty() ? to : from;
  const Range block = hunk.from.empty() ? hunk.to : hunk.from;
  size_t up = 0;
  size_t down = 0;
  while (up < std::min(hunk.from.begin - room.begin, farthest_slide) &&
         lines[block.begin - up - 1] == lines[block.end - up - 1]) {
    ++up;
  }
  while (down < std::min(room.end - hunk.from.end, farthest_slide) &&
         lines[block.begin + down] == lines[block.end + down]) {
    ++down;
  }
  long best = -static_cast<long>(up);
  if (room.begin > 0 && hunk.from.begin - up == room.begin) return best;
  if (room.end < from.size() && hunk.from.end + down == room.end) return static_cast<long>(down);
  const auto cost = [&](long by) {
    return cut_cost(lines, block.begin + by) + cut_cost(lines, block.end + by);
  };
  for (long by = best + 1; by <= static_cast<long>(down); ++by) {
    if (cost(by) <= cost(best)) best = by;
  }
  return best;
}

void add_joining(Hunks& hunks, const Hunk& hunk) {
  if (hunks.empty() || hunks.back().from.end != hunk.from.begin) {
    hunks.push_back(hunk);
  } else {
    hunks.back().from.end = hunk.from.end;
    hunks.back().to.end = hunk.to.end;
  }
}

/// Aligns the lines of one hunk so that the paired ones are as alike as can be.
void pair_within(const Hunk& hunk, PieceSpan from, PieceSpan to, Hunks& paired) {
  const std::vector<WordBag> old_bags(hunk.from.of(from).begin(), hunk.from.of(from).end());
  const std::vector<WordBag> new_bags(hunk.to.of(to).begin(), hunk.to.of(to).end());
  const size_t n = old_bags.size();
  const size_t m = new_bags.size();
  std::vector best(n + 1, std::vector<double>(m + 1));
  for (size_t i = n; i-- > 0;) {
    for (size_t j = m; j-- > 0;) {
      const double likeness = old_bags[i].likeness(new_bags[j]);
      best[i][j] = std::max(
          {best[i + 1][j], best[i][j + 1], likeness < edited_likeness ? 0 : best[i + 1][j + 1] + likeness});
    }
  }
  Hunk rest = hunk;
  for (size_t i = 0, j = 0; i < n && j < m;) {
    if (best[i][j] == best[i + 1][j]) {
      ++i;
    } else if (best[i][j] == best[i][j + 1]) {
      ++j;
    } else {
      const size_t a = hunk.from.begin + i++;
      const size_t b = hunk.to.begin + j++;
      if (a > rest.from.begin || b > rest.to.begin)
        paired.push_back({{rest.from.begin, a}, {rest.to.begin, b}});
      if (from[a] != to[b]) paired.push_back({{a, a + 1}, {b, b + 1}});
      rest.from.begin = a + 1;
      rest.to.begin = b + 1;
    }
  }
  if (!rest.from.empty() || !rest.to.empty()) paired.push_back(rest);
}

bool only_crlf(std::string_view text) {
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    if (at == 0 || text[at - 1] != '\r') return false;
  }
  return contains(text, "\n");
}

}  // namespace

std::string concat(PieceSpan pieces) {
  std::string text;
  for (const auto piece : pieces) text += piece;
  return text;
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

bool all_blank(PieceSpan lines) {
  return std::all_of(lines.begin(), lines.end(), is_blank);
}

bool has_words(std::string_view line) {
  return std::any_of(line.begin(), line.end(), is_word_character);
}

std::string_view indentation(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

size_t depth(std::string_view line) {
  size_t width = 0;
  for (const char c : indentation(line)) width += c == '\t' ? 8 - width % 8 : 1;
  return width;
}

std::vector<size_t> enclosing_lines(PieceSpan lines) {
  std::vector<size_t> parents(lines.size(), no_line);
  std::vector<std::pair<size_t, size_t>> open;
  for (size_t line = 0; line < lines.size(); ++line) {
    if (is_blank(lines[line]) || lines[line].starts_with('#')) continue;
    const size_t level = depth(lines[line]);
    while (!open.empty() && open.back().second >= level) open.pop_back();
    if (!open.empty()) parents[line] = open.back().first;
    open.emplace_back(line, level);
  }
  return parents;
}

Hunks diff_lines(PieceSpan from, PieceSpan to) {
  const Hunks raw = diff(from, to);
  Hunks placed;
  for (size_t i = 0; i < raw.size(); ++i) {
    Hunk hunk = raw[i];
    const Range room{placed.empty() ? 0 : placed.back().from.end,
                     i + 1 < raw.size() ? raw[i + 1].from.begin : from.size()};
    if (hunk.from.empty() || hunk.to.empty()) hunk = shifted(hunk, best_slide(hunk, from, to, room));
    add_joining(placed, hunk);
  }
  return placed;
}

Hunks pair_lines(const Hunks& hunks, PieceSpan from, PieceSpan to) {
  Hunks paired;
  size_t comparisons_left = 500'000;
  for (const auto& hunk : hunks) {
    const size_t comparisons = hunk.from.size() * hunk.to.size();
    if (comparisons <= 1 || comparisons > comparisons_left) {
      paired.push_back(hunk);
    } else {
      comparisons_left -= comparisons;
      pair_within(hunk, from, to, paired);
    }
  }
  return paired;
}

Sides::Sides(const Versions& versions) {
  const std::array given{versions.base, versions.target, versions.source};
  // A file that mixes line ends has no style; there, a carriage return is part of its line.
  const bool uniform = std::all_of(given.begin(), given.end(),
                                   [](auto text) { return only_crlf(text) || !contains(text, "\r\n"); });
  std::vector<Style> styles;
  for (std::string_view text : given) {
    const Style style{uniform && only_crlf(text), !text.empty() && text.back() != '\n',
                      text.starts_with(byte_order_mark)};
    if (style.mark) text.remove_prefix(byte_order_mark.size());
    texts_.push_back(style.crlf ? replace_all(text, "\r\n", "\n") : std::string(text));
    if (style.open_end) texts_.back() += '\n';
    styles.push_back(style);
  }
  for (const auto trait : {&Style::crlf, &Style::open_end, &Style::mark}) {
    style_.*trait = styles[0].*trait == styles[1].*trait ? styles[2].*trait : styles[1].*trait;
  }
  base = split_lines(texts_[0]);
  target = split_lines(texts_[1]);
  source = split_lines(texts_[2]);
}

std::string Sides::restore(std::string merged) const {
  if (style_.open_end && merged.ends_with('\n')) merged.pop_back();
  if (style_.crlf) merged = replace_all(merged, "\n", "\r\n");
  if (style_.mark) merged.insert(0, byte_order_mark);
  return merged;
}

}  // namespace backhaul::textmerge
