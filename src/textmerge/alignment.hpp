#pragma once

#include <vector>

#include "textmerge/lines.hpp"

namespace backhaul::textmerge {

/// One side of a merge, line by line against the base.
class Alignment {
public:
  Alignment(PieceSpan base_lines, PieceSpan side_lines);

  /// The line that a line of the base became, unchanged or edited; `no_line` if there is none.
  [[nodiscard]] size_t from_base(size_t line) const { return from_base_[line]; }
  [[nodiscard]] size_t to_base(size_t line) const { return to_base_[line]; }
  /// Whether a line that the base has once is missing from its place, and once elsewhere in the side.
  [[nodiscard]] bool has_moved(size_t base_line) const { return moved_[base_line]; }
  /// Whether that holds for most of the lines with words in `range` of the base.
  [[nodiscard]] bool has_mostly_moved(Range range) const;
  /// The edits that make up `some` of the hunks, which follow each other.
  [[nodiscard]] Hunks edits_of(const Hunks& some) const;
  /// What the side has in place of `range` of the base, given its edits in there.
  [[nodiscard]] std::string text_of(Range range, const Hunks& some) const;

  PieceSpan base;
  PieceSpan lines;
  Hunks hunks;
  Hunks edits;  ///< The hunks, split so that a line that was only edited stands alone.

private:
  void find_moved_lines();

  std::vector<bool> moved_;
  std::vector<size_t> from_base_;
  std::vector<size_t> to_base_;
};

/// A line of a merged text, and which line of each side it stands for.
struct MergedLine {
  std::string text;
  size_t target = no_line;
  size_t source = no_line;
  bool conflicting = false;  ///< Whether git would have left it between conflict markers.
  bool placed = false;       ///< Whether both sides have a say in its block, so that neither's alone counts.
};

using MergedLines = std::vector<MergedLine>;

std::string text_of(std::span<const MergedLine> lines);

}  // namespace backhaul::textmerge
