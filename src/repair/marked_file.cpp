#include "repair/marked_file.hpp"

#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::repair {
namespace {

/// The old lines that `range` of the new ones came from, with all of each edit that it overlaps.
textmerge::Range origin_of(textmerge::Range range, const textmerge::Hunks& hunks) {
  textmerge::Range origin = range;
  for (const auto& [from, to] : hunks) {
    if (to.begin > range.end) break;
    // A deletion has no new lines, so it is enough that it meets the range.
    const bool overlaps = to.empty() ? to.end >= range.begin : to.end > range.begin && to.begin < range.end;
    if (!overlaps && to.end > range.begin) break;
    if (!overlaps) origin.begin = from.end + (range.begin - to.end);
    if (overlaps && to.begin <= range.begin) origin.begin = from.begin;
    origin.end = from.end + (std::max(range.end, to.end) - to.end);
  }
  return origin;
}

}  // namespace

MarkedFile::MarkedFile(std::string text) : text_(std::move(text)), lines_(split_lines(text_)) {
  static const Pattern opening("^(<{7,}) ");
  size_t width = 0;
  size_t start = 0;
  std::optional<size_t> target_end;
  std::optional<size_t> divider;
  for (size_t i = 0; i < lines_.size(); ++i) {
    const auto is_marker = [&](char sign) { return width > 0 && lines_[i].find_first_not_of(sign) == width; };
    if (const auto opened = lines_[i].starts_with('<') ? opening.find(lines_[i]) : std::nullopt) {
      width = (*opened)[1].size();
      start = i;
      target_end = divider = std::nullopt;
    } else if (!divider && (is_marker('|') || is_marker('='))) {
      target_end = target_end.value_or(i);
      if (is_marker('=')) divider = i;
    } else if (divider && target_end && is_marker('>')) {
      places_.push_back({{start, i + 1}, {start + 1, *target_end}, {*divider + 1, i}});
      width = 0;
    }
  }
}

MarkedFile::Taken MarkedFile::take(Side side) const {
  Taken taken;
  const auto add = [&](textmerge::Range range) {
    std::ranges::copy(range.of(lines_), std::back_inserter(taken.lines));
  };
  size_t done = 0;
  for (const auto& place : places_) {
    add({done, place.whole.begin});
    taken.places.push_back({taken.lines.size(), taken.lines.size() + (place.*side).size()});
    add(place.*side);
    done = place.whole.end;
  }
  add({done, lines_.size()});
  return taken;
}

std::vector<textmerge::Range> MarkedFile::places_in(const syntax::Pieces& base) const {
  std::vector<textmerge::Range> found(places_.size(), {base.size(), 0});
  for (const Side side : {&Place::target, &Place::source}) {
    const Taken taken = take(side);
    const textmerge::Hunks hunks = textmerge::diff(base, taken.lines);
    for (size_t i = 0; i < found.size(); ++i) {
      const textmerge::Range origin = origin_of(taken.places[i], hunks);
      found[i] = {std::min(found[i].begin, origin.begin), std::max(found[i].end, origin.end)};
    }
  }
  return found;
}

}  // namespace backhaul::repair
