#pragma once

#include <string>
#include <string_view>

#include "textmerge/diff.hpp"
#include "util/text.hpp"

namespace backhaul::textmerge {

/// From this length on, a line is unlikely to be written twice by chance.
inline constexpr size_t distinctive_length = 10;

/// A file before the change, on the branch that is to get the change, and after the change.
struct Versions {
  std::string_view base;
  std::string_view target;
  std::string_view source;
};

/// Splits hunks, so that a line that was only edited is a hunk of its own.
Hunks pair_lines(const Hunks& hunks, PieceSpan from, PieceSpan to);

/// The lines of three versions, all ending in a plain line feed, and the way back to the file's own style.
class Sides {
public:
  explicit Sides(const Versions& versions);
  Sides(const Sides&) = delete;
  Sides& operator=(const Sides&) = delete;

  /// Gives a merged text the line ends, last line end and byte order mark that the merged file should have.
  [[nodiscard]] std::string restore(std::string merged) const;

  Pieces base;
  Pieces target;
  Pieces source;

private:
  struct Style {
    bool crlf = false;
    bool open_end = false;
    bool mark = false;
  };

  Strings texts_;
  Style style_;
};

}  // namespace backhaul::textmerge
