#include "textmerge/regions.hpp"

#include <algorithm>
#include <tuple>

namespace backhaul::textmerge {
namespace {

/// Walks one side's hunks, and knows where a position of the base lies on that side.
class HunkCursor {
public:
  explicit HunkCursor(const Hunks& hunks) : hunks_(hunks) {}

  [[nodiscard]] bool done() const { return next_ == hunks_.size(); }
  [[nodiscard]] const Range& next() const { return hunks_[next_].from; }
  [[nodiscard]] size_t position(size_t in_base) const {
    return next_ == 0 ? in_base : in_base - hunks_[next_ - 1].from.end + hunks_[next_ - 1].to.end;
  }
  const Hunk& take() { return hunks_[next_++]; }

private:
  const Hunks& hunks_;
  size_t next_ = 0;
};

bool in_contact(const Range& region, const Range& next, Contact contact) {
  if (next.begin != region.end) return next.begin < region.end;
  return contact == Contact::touch || (region.empty() && next.empty());
}

}  // namespace

std::vector<Region> group(const Hunks& by_target, const Hunks& by_source, Contact contact) {
  std::vector<Region> regions;
  HunkCursor target(by_target);
  HunkCursor source(by_source);
  while (!target.done() || !source.done()) {
    const bool target_first =
        source.done() || (!target.done() && std::tie(target.next().begin, target.next().end) <=
                                                std::tie(source.next().begin, source.next().end));
    const Range next = target_first ? target.next() : source.next();
    if (regions.empty() || !in_contact(regions.back().base, next, contact)) {
      regions.push_back({next, {target.position(next.begin)}, {source.position(next.begin)}});
    }
    Region& region = regions.back();
    if (target_first) {
      region.by_target.push_back(target.take());
    } else {
      region.by_source.push_back(source.take());
    }
    region.base.end = std::max(region.base.end, next.end);
    region.target.end = target.position(region.base.end);
    region.source.end = source.position(region.base.end);
  }
  return regions;
}

}  // namespace backhaul::textmerge
