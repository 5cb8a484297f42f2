#pragma once

#include <optional>
#include <string>
#include <vector>

#include "textmerge/diff.hpp"

namespace backhaul::repair {

/// A file with conflict markers, in any of git's styles.
class MarkedFile {
public:
  /// One conflict, as ranges of `lines`.
  struct Place {
    textmerge::Range whole;  ///< With its markers.
    textmerge::Range target;
    textmerge::Range source;
  };
  using Side = textmerge::Range Place::*;

  explicit MarkedFile(std::string text);
  MarkedFile(const MarkedFile&) = delete;
  MarkedFile& operator=(const MarkedFile&) = delete;

  [[nodiscard]] const syntax::Pieces& lines() const { return lines_; }
  [[nodiscard]] const std::vector<Place>& places() const { return places_; }

  /// The file with that side of every conflict.
  [[nodiscard]] std::string with_only(Side side) const { return syntax::concat(take(side).lines); }
  /// For each place, the lines of `base` that its sides were made from. git's usual markers leave them out.
  [[nodiscard]] std::vector<textmerge::Range> places_in(const syntax::Pieces& base) const;

private:
  struct Taken {
    syntax::Pieces lines;
    std::vector<textmerge::Range> places;
  };
  [[nodiscard]] Taken take(Side side) const;

  std::string text_;
  syntax::Pieces lines_;
  std::vector<Place> places_;
};

}  // namespace backhaul::repair
