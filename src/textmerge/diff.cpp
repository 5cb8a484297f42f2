#include "textmerge/diff.hpp"

#include <algorithm>

#include "git/line_diff.hpp"

namespace backhaul::textmerge {
namespace {

/// The cost of git's diff grows a little faster than its input, and it cannot be interrupted.
constexpr size_t most_pieces_compared = 400'000;

/// One line for each piece. A last line without its line end stays unlike the same line with one.
std::string as_lines(PieceSpan pieces) {
  std::string text;
  for (const auto piece : pieces) text.append(piece).append(piece.ends_with('\n') ? "" : "\f\n");
  return text;
}

Range to_range(const git::LineRange& lines) {
  return {static_cast<size_t>(lines.start), static_cast<size_t>(lines.end)};
}

/// Whether the diff keeps the blank lines between two hunks, at the cost of moving a line across them.
bool hops_over_blanks(const Hunk& first, const Hunk& second, PieceSpan from, PieceSpan to) {
  const auto hops = [](PieceSpan above, PieceSpan below) {
    return !above.empty() && !below.empty() && has_words(above.back()) && above.back() == below.front();
  };
  return all_blank(Range{first.from.end, second.from.begin}.of(from)) &&
         (hops(first.from.of(from), second.to.of(to)) || hops(first.to.of(to), second.from.of(from)));
}

Hunks diff_by(git::Algorithm algorithm, PieceSpan from, PieceSpan to) {
  Hunks hunks;
  for (const auto& found : git::diff_lines(as_lines(from), as_lines(to), algorithm)) {
    const Hunk hunk{to_range(found.before), to_range(found.after)};
    if (hunks.empty() || !hops_over_blanks(hunks.back(), hunk, from, to)) hunks.push_back(hunk);
    hunks.back().from.end = hunk.from.end;
    hunks.back().to.end = hunk.to.end;
  }
  return hunks;
}

}  // namespace

Hunks diff(PieceSpan from, PieceSpan to) {
  Range a{0, from.size()};
  Range b{0, to.size()};
  for (; !a.empty() && !b.empty() && from[a.begin] == to[b.begin]; ++a.begin) ++b.begin;
  for (; !a.empty() && !b.empty() && from[a.end - 1] == to[b.end - 1]; --a.end) --b.end;
  if (a.size() + b.size() > most_pieces_compared) return {{a, b}};
  const Hunks hunks = diff_by(git::Algorithm::myers, from, to);
  long lost = 0;
  for (const auto& hunk : hunks) lost += std::ranges::count_if(hunk.from.of(from), has_words);
  // Where little is alike, as in the file that a function moved to, the shortest diff keeps blank lines and
  // brackets at the cost of the lines that matter.
  return 2 * lost > std::ranges::count_if(from, has_words) ? diff_by(git::Algorithm::patience, from, to)
                                                           : hunks;
}

}  // namespace backhaul::textmerge
