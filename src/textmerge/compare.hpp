#pragma once

#include <unordered_set>

#include "textmerge/infer.hpp"

namespace backhaul::textmerge {

/// Each conflict beside what `merged` has there; each edit of the source if there is no conflict.
std::vector<Excerpt> compare(const Versions& versions, std::string_view merged);

/// Whether some edits of the two sides meet, which git calls a conflict.
bool collide(const Versions& versions);

/// Whether the target has, for each of the source's hunks, a line that it changes or one next to it.
bool is_anchored(const Versions& versions);

/// The stretches of the base that hold the source's edits, if the target lacks them all; else nothing.
std::string missing_blocks(const Versions& versions);

/// What a result lacks of the source's edit to a file.
struct Loss {
  bool is_any = false;
  bool is_most = false;  ///< Over half of an edit that applies as it is, with nothing written in its place.
  bool applies = false;  ///< Whether some of the edit is to lines that the target has as they were.
  bool is_disputed = false;  ///< Whether some is to lines that the target has in another form.
};

/// A line that `elsewhere` has is not lost.
Loss find_loss(const Versions& versions, std::string_view result, std::string_view elsewhere);

/// The lines, trimmed, that are long enough to tell where they came from. They point into `text`.
std::unordered_set<std::string_view> distinctive_lines(std::string_view text,
                                                       size_t shortest = distinctive_length);

}  // namespace backhaul::textmerge
