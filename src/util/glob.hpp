#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/pattern.hpp"

namespace backhaul {

/// A pattern for paths, from the repository's root. `*`, `?` and `[a-z]` stay within one folder, `**`
/// crosses folders, `{a,b}` is either. A pattern that names a folder matches everything in it.
class Glob {
public:
  /// Throws a usage error if a bracket or brace is left open.
  explicit Glob(std::string_view text);

  [[nodiscard]] bool matches(std::string_view path) const;
  [[nodiscard]] const std::string& text() const { return text_; }
  /// The leading folders that hold no wildcard, without a final slash; all of it if it has no wildcard.
  [[nodiscard]] std::string fixed_prefix() const;

  bool operator==(const Glob& other) const { return text_ == other.text_; }

private:
  std::string text_;
  Pattern pattern_;
  /// A path that matches has one text of each group in it, which is far quicker to rule out.
  std::vector<std::vector<std::string>> required_;
};

using Globs = std::vector<Glob>;

bool any_matches(const Globs& globs, std::string_view path);

}  // namespace backhaul
