#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "textmerge/doubts.hpp"
#include "util/pattern.hpp"

namespace backhaul::textmerge {
namespace {

bool parses(std::string_view text, Format format) {
  if (format == Format::json) return nlohmann::json::accept(text, /*ignore_comments=*/true);
  try {
    // One document at a time, since yaml-cpp reports empty ones without end after a stray comma.
    for (size_t start = 0, end = 0; start < text.size(); start = end) {
      end = std::min(text.find("\n---", start + 1), text.size());
      YAML::Load(std::string(text.substr(start, end - start)));
    }
  } catch (const YAML::Exception&) {
    return false;
  }
  return true;
}

bool has_version(std::string_view line) {
  const Pieces words = split_words(line);
  return std::any_of(words.begin(), words.end(), is_version);
}

/// A line that gives a checksum and does not say of which version.
bool is_bare_checksum(std::string_view line) {
  static const Pattern checksum(
      R"((?i)(?:^|[^a-z])(?:sha\d*|md5|hash|digest|integrity|\w*sums?)(?:_\w+)?["']?\s*(?:[:?]?=|:|\s["'])\s*["'(]*[\w+/:=-]{4,}["'),;\\ ]*$|^\W*[0-9a-f]{32,}\b)");
  return checksum.matches(trim(line)) && !has_version(line);
}

/// Whether an edit gives a line another version.
bool changes_version(const Alignment& side, const Hunk& edit) {
  const auto versions = [](PieceSpan lines) {
    Pieces words;
    for (const auto line : lines) {
      if (!is_bare_checksum(line)) append(words, split_words(line));
    }
    std::erase_if(words, [](auto word) { return !is_version(word) && !is_number(word); });
    return words;
  };
  const Pieces before = versions(edit.from.of(side.base));
  const Pieces after = versions(edit.to.of(side.lines));
  return !before.empty() && !after.empty() && before != after;
}

Doubt checksum_without_its_version(const Alignment& with_checksum, const Alignment& with_version) {
  constexpr size_t reach = 3;
  const Hunks& others = with_version.edits;
  for (const auto& edit : with_checksum.edits) {
    auto other = std::partition_point(others.begin(), others.end(), [&](const Hunk& hunk) {
      return hunk.from.end + reach <= edit.from.begin;
    });
    const auto is_near = [&] { return other != others.end() && other->from.begin < edit.from.end + reach; };
    if (!is_near()) continue;
    const PieceSpan lines = edit.to.of(with_checksum.lines);
    const auto checksum = std::find_if(lines.begin(), lines.end(), is_bare_checksum);
    // A new entry brings its own version.
    if (checksum == lines.end() || std::any_of(lines.begin(), lines.end(), has_version)) continue;
    for (; is_near(); ++other) {
      if (changes_version(with_version, *other))
        return "the checksum " + in_quotes(*checksum) +
               " may be for another version than the one that the target uses";
    }
  }
  return std::nullopt;
}

}  // namespace

Doubt check_parses(Format format, const Versions& versions, std::string_view merged) {
  if ((format != Format::json && format != Format::yaml) || parses(merged, format)) return std::nullopt;
  // A template, for example, is not meant to parse.
  if (!parses(versions.target, format) || !parses(versions.source, format)) return std::nullopt;
  return std::string("the result would not be valid ") + (format == Format::json ? "JSON" : "YAML");
}

Doubt check_checksums(const Alignment& target, const Alignment& source) {
  if (auto doubt = checksum_without_its_version(source, target)) return doubt;
  return checksum_without_its_version(target, source);
}

}  // namespace backhaul::textmerge
