#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace backhaul::textmerge {

/// Lines or words. They point into a text that someone else owns.
using Pieces = std::vector<std::string_view>;
using PieceSpan = std::span<const std::string_view>;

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

/// The differences, in order. The work is bounded by a multiple of the input's size: what would cost
/// more comes out as one coarse hunk, which is still a correct diff.
Hunks diff(PieceSpan from, PieceSpan to);

}  // namespace backhaul::textmerge
