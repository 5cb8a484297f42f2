#pragma once

#include <string>
#include <vector>

#include "textmerge/lines.hpp"
#include "util/pattern.hpp"

/// What the policy's rules do to the text of one file.
namespace backhaul::textmerge {

/// All of a change to a file, as the lists of what was left out show it.
std::string describe_change(std::string_view base, std::string_view source);

struct AddedLines {
  std::string text;
  Strings dropped;  ///< The removals and rewordings that were not made.
};

/// The target with the lines that the change adds, each after the nearest earlier line that the target has.
AddedLines add_lines(const Versions& versions);

/// A change restated, to be merged in place of the original.
struct Restated {
  std::string base;
  std::string source;
  Strings dropped;
};

/// The change without its edits to blocks that the target lacks, and without its removals of what the target
/// would go on using.
Restated keep_existing(const Versions& versions, std::string_view path);

/// The change as if both its sides had the target's text for the lines that match.
Restated keep_lines(const Versions& versions, const Pattern& pattern);

}  // namespace backhaul::textmerge
