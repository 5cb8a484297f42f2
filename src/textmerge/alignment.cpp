#include "textmerge/alignment.hpp"

#include <algorithm>
#include <unordered_map>

namespace backhaul::textmerge {

Alignment::Alignment(PieceSpan base_lines, PieceSpan side_lines)
    : base(base_lines),
      lines(side_lines),
      hunks(diff(base, lines)),
      edits(pair_lines(hunks, base, lines)),
      from_base_(base.size(), no_line),
      to_base_(lines.size(), no_line) {
  size_t old_line = 0;
  size_t new_line = 0;
  const auto link_until = [&](size_t end) {
    for (; old_line < end; ++old_line, ++new_line) {
      from_base_[old_line] = new_line;
      to_base_[new_line] = old_line;
    }
  };
  for (const auto& edit : edits) {
    if (edit.from.size() == 1 && edit.to.size() == 1) continue;
    link_until(edit.from.begin);
    old_line = edit.from.end;
    new_line = edit.to.end;
  }
  link_until(base.size());
  find_moved_lines();
}

void Alignment::find_moved_lines() {
  std::unordered_map<std::string_view, std::pair<size_t, size_t>> counts;
  for (size_t line = 0; line < base.size(); ++line) {
    if (from_base_[line] == no_line && has_words(base[line])) counts.try_emplace(trim(base[line]));
  }
  const auto count = [&](PieceSpan text, size_t std::pair<size_t, size_t>::*tally) {
    for (const auto line : text) {
      if (const auto found = counts.find(trim(line)); found != counts.end()) ++(found->second.*tally);
    }
  };
  count(base, &std::pair<size_t, size_t>::first);
  count(lines, &std::pair<size_t, size_t>::second);
  moved_.resize(base.size());
  for (size_t line = 0; line < base.size(); ++line) {
    moved_[line] = from_base_[line] == no_line && counts[trim(base[line])] == std::pair<size_t, size_t>(1, 1);
  }
}

bool Alignment::has_mostly_moved(Range range) const {
  size_t worded = 0;
  size_t moved = 0;
  for (size_t line = range.begin; line < range.end; ++line) {
    worded += has_words(base[line]) ? 1 : 0;
    moved += has_moved(line) ? 1 : 0;
  }
  return 2 * moved > worded;
}

Hunks Alignment::edits_of(const Hunks& some) const {
  if (some.empty()) return {};
  const auto first = std::partition_point(edits.begin(), edits.end(), [&](const Hunk& edit) {
    return edit.from.begin < some.front().from.begin;
  });
  const auto last = std::partition_point(
      first, edits.end(), [&](const Hunk& edit) { return edit.from.begin <= some.back().from.end; });
  return {first, last};
}

std::string Alignment::text_of(Range range, const Hunks& some) const {
  std::string text;
  for (const auto& edit : some) {
    text += concat(Range{range.begin, edit.from.begin}.of(base)) + concat(edit.to.of(lines));
    range.begin = edit.from.end;
  }
  return text + concat(range.of(base));
}

std::string text_of(std::span<const MergedLine> lines) {
  std::string text;
  for (const auto& line : lines) text += line.text;
  return text;
}

}  // namespace backhaul::textmerge
