#include "textmerge/compare.hpp"

#include <algorithm>

#include "textmerge/alignment.hpp"
#include "textmerge/regions.hpp"

namespace backhaul::textmerge {

std::vector<ResolvedConflict> compare(const Versions& versions, std::string_view merged) {
  const Sides sides(versions);
  const Sides outcome({merged, {}, {}});
  auto regions =
      group(diff_lines(sides.base, sides.target), diff_lines(sides.base, sides.source), Contact::touch);
  const bool conflicts =
      std::any_of(regions.begin(), regions.end(), [](const Region& region) { return region.conflicting(); });
  std::erase_if(regions, [&](const Region& region) {
    return conflicts ? !region.conflicting() : region.by_source.empty();
  });

  // Seen from the target, each region and whatever the merge changed next to it form a region again.
  Hunks places;
  for (const auto& region : regions) places.push_back({region.target, region.target});
  std::vector<ResolvedConflict> resolved;
  auto region = regions.begin();
  for (const auto& place : group(places, diff_lines(sides.target, outcome.base), Contact::touch)) {
    if (place.by_target.empty()) continue;
    const auto last = region + static_cast<long>(place.by_target.size()) - 1;
    resolved.push_back({{},
                        concat(Range{region->base.begin, last->base.end}.of(sides.base)),
                        concat(place.base.of(sides.target)),
                        concat(Range{region->source.begin, last->source.end}.of(sides.source)),
                        concat(place.source.of(outcome.base))});
    region = last + 1;
  }
  return resolved;
}

bool collide(const Versions& versions) {
  const Pieces base = split_lines(versions.base);
  const auto regions = group(diff_lines(base, split_lines(versions.target)),
                             diff_lines(base, split_lines(versions.source)), Contact::touch);
  return std::any_of(regions.begin(), regions.end(),
                     [](const Region& region) { return region.conflicting(); });
}

bool is_anchored(const Versions& versions) {
  const Sides sides(versions);
  const Alignment target(sides.base, sides.target);
  const auto found = [&](size_t line) {
    return line < sides.base.size() && has_words(sides.base[line]) &&
           (target.from_base(line) != no_line || target.has_moved(line));
  };
  constexpr size_t reach = 3;
  const Hunks hunks = diff_lines(sides.base, sides.source);
  return std::all_of(hunks.begin(), hunks.end(), [&](const Hunk& hunk) {
    for (size_t line = hunk.from.begin - std::min(reach, hunk.from.begin); line < hunk.from.end + reach;
         ++line) {
      if (found(line)) return true;
    }
    return false;
  });
}

std::string missing_blocks(const Versions& versions) {
  const Sides sides(versions);
  const Alignment target(sides.base, sides.target);
  std::string blocks;
  for (const auto& region : group(target.hunks, diff_lines(sides.base, sides.source), Contact::touch)) {
    if (region.by_source.empty()) continue;
    if (!region.conflicting() || !all_blank(region.target.of(sides.target))) return "";
    if (target.has_mostly_moved(region.base)) return "";
    blocks += concat(region.base.of(sides.base));
  }
  return blocks;
}

std::unordered_set<std::string_view> distinctive_lines(std::string_view text, size_t shortest) {
  std::unordered_set<std::string_view> lines;
  for (const auto line : split_lines(text)) {
    if (trim(line).size() >= shortest && has_words(line)) lines.insert(trim(line));
  }
  return lines;
}

}  // namespace backhaul::textmerge
