#pragma once

#include <compare>
#include <optional>

#include "util/names.hpp"
#include "util/text.hpp"

namespace backhaul::versions {

/// A version in PEP 440's or SemVer's spelling. `1.0.0rc1` and `1.0.0-rc.1` are equal.
struct Version {
  std::string text;  ///< As it was written, without a leading `v`.
  long epoch = 0;
  std::vector<long> numbers;
  Strings pre;  ///< A pre-release's identifiers: `rc`, `1`.
  std::optional<long> post;
  std::optional<long> dev;

  /// 0 beyond those that it has.
  [[nodiscard]] long number(size_t at) const { return at < numbers.size() ? numbers[at] : 0; }
  [[nodiscard]] bool is_pre_release() const { return !pre.empty() || dev.has_value(); }
  /// Its build metadata or local label, with the `+`. Empty if it has none.
  [[nodiscard]] std::string label() const { return text.substr(std::min(text.find('+'), text.size())); }
  /// Whether it starts with the numbers of `line`, such as `12.9`. An empty line holds every version.
  [[nodiscard]] bool is_on(std::string_view line) const;

  /// Build metadata and local labels (`+...`) do not count.
  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }
};

/// Absent unless all of `text` is a version. It never throws.
std::optional<Version> parse_version(std::string_view text);

enum class Part { major, minor, patch };
inline constexpr Names<Part, 3> part_name{{"major", "minor", "patch"}};

/// The first final version after `version` that ends in zeros after `part`: the next patch of
/// `1.2.3` is `1.2.4`, and that of `1.2.3rc1` is `1.2.3`.
Version next_version(const Version& version, Part part);

/// `number` with the width of `old` if zeros pad that, as in `25.04`.
std::string padded_like(std::string_view old, long number);

/// The numbers in a branch's name: `12.9` of `release/12.9.x`. Empty if it has none.
std::string line_in_name(std::string_view branch);

}  // namespace backhaul::versions
