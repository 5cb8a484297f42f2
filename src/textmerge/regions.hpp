#pragma once

#include <vector>

#include "textmerge/diff.hpp"

namespace backhaul::textmerge {

/// A stretch of the base that one side or both changed, and what each has in its place.
struct Region {
  Range base;
  Range target;
  Range source;
  Hunks by_target;
  Hunks by_source;

  [[nodiscard]] bool conflicting() const { return !by_target.empty() && !by_source.empty(); }
};

/// How close two hunks must be to share a region.
enum class Contact {
  touch,    ///< Nothing unchanged lies between them. This is what git calls a conflict.
  overlap,  ///< They change the same piece, one inserts inside the other, or both insert at one place.
};

/// Lays two diffs of one base side by side.
std::vector<Region> group(const Hunks& by_target, const Hunks& by_source, Contact contact);

}  // namespace backhaul::textmerge
