#include "textmerge/lines.hpp"

#include <algorithm>
#include <array>

#include "syntax/words.hpp"

namespace backhaul::textmerge {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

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
