#pragma once

#include <optional>
#include <string>

#include "pick/text/alignment.hpp"

namespace backhaul::pick::text {

struct Transplant {
  std::string text;    ///< All of it, with the hunk made.
  std::string before;  ///< The lines that matched.
  std::string after;   ///< What they became.
};

/// Makes one of the source's hunks at the one place of `target` that has its lines and their neighbours,
/// however they are indented. Gives nothing if that passage is short, or occurs twice in either text.
std::optional<Transplant> transplant(const Hunk& hunk, const Alignment& source, PieceSpan target);

}  // namespace backhaul::pick::text
