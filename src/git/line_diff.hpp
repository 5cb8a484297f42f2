#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace backhaul::git {

/// Lines `[start, end)`, counted from 0. An empty range is the gap before line `start`.
struct LineRange {
  long start = 0;
  long end = 0;

  /// Whether they overlap or meet, which is when git's merge reports a conflict.
  [[nodiscard]] bool touches(const LineRange& other) const {
    return start <= other.end && other.start <= end;
  }
};

struct Hunk {
  LineRange before;
  LineRange after;
};

/// How often each line is added and removed, without its line end.
struct ChangedLines {
  std::map<std::string, long> added;
  std::map<std::string, long> removed;

  /// Added less removed, which is the same whichever way a diff pairs the lines up. No count is zero.
  [[nodiscard]] std::map<std::string, long> net() const;
  bool operator==(const ChangedLines&) const = default;
};

/// git's own test: a NUL byte near the start.
bool is_binary(std::string_view content);
/// With any but `plain`, a block that could equally be higher or lower is placed by its indentation, as in
/// `git diff`.
enum class Algorithm { plain, myers, patience };
/// The differing stretches, with no context.
std::vector<Hunk> diff_lines(std::string_view before, std::string_view after,
                             Algorithm algorithm = Algorithm::plain);
ChangedLines changed_lines(std::string_view before, std::string_view after);
/// The same for the hunks of a unified diff.
ChangedLines changed_lines_of_patch(std::string_view hunks);

}  // namespace backhaul::git
