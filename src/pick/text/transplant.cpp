#include "pick/text/transplant.hpp"

#include <algorithm>

namespace backhaul::pick::text {
namespace {

constexpr size_t widest_context = 6;
constexpr size_t longest_moved_hunk = 200;
constexpr long fewest_matching_lines = 2;

/// A place that has the hunk's old lines, and how many lines around them agree too.
struct Fit {
  size_t at = 0;
  size_t above = 0;
  size_t below = 0;
  long weight = 0;
};

bool same_trimmed(std::string_view a, std::string_view b) {
  return trim(a) == trim(b);
}

long count_worded(PieceSpan lines) {
  return std::count_if(lines.begin(), lines.end(), has_words);
}

std::optional<Fit> fit_at(size_t at, Range old, PieceSpan base, PieceSpan lines) {
  const auto wanted = old.of(base);
  if (!std::equal(wanted.begin(), wanted.end(), lines.begin() + static_cast<long>(at), same_trimmed))
    return std::nullopt;
  Fit fit{at};
  while (fit.above < std::min({widest_context, old.begin, at}) &&
         same_trimmed(base[old.begin - fit.above - 1], lines[at - fit.above - 1])) {
    ++fit.above;
  }
  const size_t end = at + old.size();
  while (fit.below < std::min({widest_context, base.size() - old.end, lines.size() - end}) &&
         same_trimmed(base[old.end + fit.below], lines[end + fit.below])) {
    ++fit.below;
  }
  const long above = count_worded(Range{old.begin - fit.above, old.begin}.of(base));
  const long below = count_worded(Range{old.end, old.end + fit.below}.of(base));
  if (old.empty() && (above == 0 || below == 0)) return std::nullopt;
  fit.weight = above + count_worded(wanted) + below;
  return fit;
}

/// The best fit in `lines` other than at `excluded`, and the weight of the second best.
std::pair<Fit, long> best_fit(Range old, PieceSpan base, PieceSpan lines, size_t excluded) {
  Fit best;
  long second = 0;
  for (size_t at = 0; at + old.size() <= lines.size(); ++at) {
    const auto fit = at == excluded ? std::nullopt : fit_at(at, old, base, lines);
    if (!fit) continue;
    second = std::max(second, std::min(best.weight, fit->weight));
    if (fit->weight > best.weight) best = *fit;
  }
  return {best, second};
}

/// `lines` with the margin `from` turned into `to`, if all have it.
std::optional<std::string> with_margin(PieceSpan lines, std::string_view from, std::string_view to) {
  while (!from.empty() && !to.empty() && from.back() == to.back()) {
    from.remove_suffix(1);
    to.remove_suffix(1);
  }
  std::string text;
  for (const auto line : lines) {
    if (is_blank(line)) {
      text += line;
    } else if (line.starts_with(from)) {
      text.append(to).append(line.substr(from.size()));
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace

std::optional<Transplant> transplant(const Hunk& hunk, const Alignment& source, PieceSpan target) {
  const Range old = hunk.from;
  if (old.size() > longest_moved_hunk) return std::nullopt;
  const auto fits = best_fit(old, source.base, target, no_line);
  const auto& fit = fits.first;
  const auto& second = fits.second;
  const long elsewhere_in_base = best_fit(old, source.base, source.base, old.begin).first.weight;
  if (fit.weight < fewest_matching_lines || fit.weight <= std::max(second, elsewhere_in_base))
    return std::nullopt;

  // The old lines say how the place is indented; for an insertion, the lines around it do.
  const size_t reach = all_blank(old.of(source.base)) ? 1 : 0;
  const auto was = Range{old.begin - reach * fit.above, old.end + reach * fit.below}.of(source.base);
  const auto is = target.subspan(fit.at - reach * fit.above, was.size());
  const auto sample = static_cast<size_t>(std::find_if_not(was.begin(), was.end(), is_blank) - was.begin());
  const auto shift = [&](PieceSpan lines) {
    return with_margin(lines, indentation(was[sample]), indentation(is[sample]));
  };
  const auto added = shift(hunk.to.of(source.lines));
  if (!added || shift(was) != concat(is)) return std::nullopt;

  const size_t end = fit.at + old.size();
  const auto with_hunk = [&](size_t first, size_t last) {
    return concat(Range{first, fit.at}.of(target)) + *added + concat(Range{end, last}.of(target));
  };
  const Range shown{fit.at - std::min<size_t>(fit.above, 2), end + std::min<size_t>(fit.below, 2)};
  return Transplant{with_hunk(0, target.size()), concat(shown.of(target)), with_hunk(shown.begin, shown.end)};
}

}  // namespace backhaul::pick::text
