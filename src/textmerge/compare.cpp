#include "textmerge/compare.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "textmerge/alignment.hpp"
#include "textmerge/regions.hpp"

namespace backhaul::textmerge {

std::vector<Excerpt> compare(const Versions& versions, std::string_view merged) {
  const Sides sides(versions);
  const Sides outcome({merged, {}, {}});
  auto regions = group(diff(sides.base, sides.target), diff(sides.base, sides.source), Contact::touch);
  const bool conflicts =
      std::any_of(regions.begin(), regions.end(), [](const Region& region) { return region.conflicting(); });
  std::erase_if(regions, [&](const Region& region) {
    return conflicts ? !region.conflicting() : region.by_source.empty();
  });

  // Seen from the target, each region and whatever the merge changed next to it form a region again.
  Hunks places;
  for (const auto& region : regions) places.push_back({region.target, region.target});
  std::vector<Excerpt> resolved;
  auto region = regions.begin();
  for (const auto& place : group(places, diff(sides.target, outcome.base), Contact::touch)) {
    if (place.by_target.empty()) continue;
    const auto last = region + static_cast<long>(place.by_target.size()) - 1;
    resolved.push_back({concat(Range{region->base.begin, last->base.end}.of(sides.base)),
                        concat(place.base.of(sides.target)),
                        concat(Range{region->source.begin, last->source.end}.of(sides.source)),
                        concat(place.source.of(outcome.base))});
    region = last + 1;
  }
  return resolved;
}

bool collide(const Versions& versions) {
  const Pieces base = split_lines(versions.base);
  const auto regions = group(diff(base, split_lines(versions.target)),
                             diff(base, split_lines(versions.source)), Contact::touch);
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
  const Hunks hunks = diff(sides.base, sides.source);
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
  for (const auto& region : group(target.hunks, diff(sides.base, sides.source), Contact::touch)) {
    if (region.by_source.empty()) continue;
    if (!region.conflicting() || !all_blank(region.target.of(sides.target))) return "";
    if (target.has_mostly_moved(region.base)) return "";
    blocks += concat(region.base.of(sides.base));
  }
  return blocks;
}

Loss find_loss(const Versions& versions, std::string_view result, std::string_view elsewhere) {
  // Lines are counted, since two diffs of one edit can place it differently.
  const std::array texts{versions.base, versions.source, versions.target, result, elsewhere};
  std::unordered_map<std::string_view, std::array<long, texts.size()>> counts;
  for (size_t text = 0; text < texts.size(); ++text) {
    for (const auto line : split_lines(texts[text])) ++counts[trim(line)][text];
  }
  counts.erase("");
  size_t meant = 0;
  size_t lost = 0;
  size_t own = 0;
  for (const auto& item : counts) {
    const auto [base, source, target, merged, moved] = item.second;
    if (source == base) {
      own += merged > target ? 1 : 0;
      continue;
    }
    ++meant;
    const bool is_made =
        source > base ? merged + moved > std::min(base, target) : merged < std::max(base, target);
    lost += is_made ? 0 : 1;
  }
  // An edit that only moves lines is all or nothing.
  Loss loss{lost > 0 || (meant == 0 && versions.base != versions.source && result == versions.target)};
  if (!loss.is_any) return loss;
  const Sides sides(versions);
  bool conflicts = false;
  for (const auto& region :
       group(diff(sides.base, sides.target), diff(sides.base, sides.source), Contact::touch)) {
    const std::string ours = concat(region.target.of(sides.target));
    if (region.by_source.empty() || ours == concat(region.source.of(sides.source))) continue;
    conflicts = conflicts || region.conflicting();
    loss.applies = loss.applies || !region.conflicting();
    loss.is_disputed = loss.is_disputed || (region.conflicting() && !is_blank(ours));
  }
  loss.is_most = !conflicts && own == 0 && 2 * lost > meant;
  return loss;
}

std::unordered_set<std::string_view> distinctive_lines(std::string_view text, size_t shortest) {
  std::unordered_set<std::string_view> lines;
  for (const auto line : split_lines(text)) {
    if (trim(line).size() >= shortest && has_words(line)) lines.insert(trim(line));
  }
  return lines;
}

}  // namespace backhaul::textmerge
