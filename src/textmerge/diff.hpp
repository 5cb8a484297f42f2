#pragma once

#include <vector>

#include "syntax/words.hpp"

namespace backhaul::textmerge {

// Merging texts is all in terms of the lines, words and blocks that `syntax` reads.
using namespace syntax;

/// The positions from `begin` up to, but without, `end`.
struct Range {
  size_t begin = 0;
  size_t end = 0;

  [[nodiscard]] size_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin == end; }
  [[nodiscard]] PieceSpan of(PieceSpan pieces) const { return pieces.subspan(begin, size()); }
  bool operator==(const Range&) const = default;
};

/// `from` in the old sequence became `to` in the new one.
struct Hunk {
  Range from;
  Range to;

  bool operator==(const Hunk&) const = default;
};

using Hunks = std::vector<Hunk>;

/// The differences, in order, as `git diff` finds them. Where too much differs to compare, they come out as
/// one coarse hunk, which is still a correct diff.
Hunks diff(PieceSpan from, PieceSpan to);

}  // namespace backhaul::textmerge
