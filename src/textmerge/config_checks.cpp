#include "textmerge/config_checks.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "textmerge/config_file.hpp"
#include "textmerge/words.hpp"
#include "util/pattern.hpp"

namespace backhaul::textmerge {
namespace {

/// Each key, as often as it is repeated within one object, mapping or section.
using RepeatedKeys = std::multiset<std::string>;

/// The parsers' own documents keep one of two equal keys in silence, so their events are read instead.
class JsonKeys : public nlohmann::json_sax<nlohmann::json> {
public:
  RepeatedKeys repeated;

  bool start_object(size_t /*size*/) override {
    open_.emplace_back();
    return true;
  }
  bool key(string_t& name) override {
    if (!open_.back().insert(name).second) repeated.insert(name);
    return true;
  }
  bool end_object() override {
    open_.pop_back();
    return true;
  }
  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(size_t /*size*/) override { return true; }
  bool end_array() override { return true; }

private:
  std::vector<std::set<std::string>> open_;
};

class YamlKeys : public YAML::EventHandler {
public:
  RepeatedKeys repeated;

  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& value) override {
    Collection& parent = open_.back();
    if (parent.is_map && parent.nodes % 2 == 0 && !parent.keys.insert(value).second) repeated.insert(value);
    ++parent.nodes;
  }
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override { ++open_.back().nodes; }
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override { ++open_.back().nodes; }
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    open(true);
  }
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {
    open(false);
  }
  void OnMapEnd() override { open_.pop_back(); }
  void OnSequenceEnd() override { open_.pop_back(); }
  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

private:
  struct Collection {
    bool is_map = false;
    size_t nodes = 0;
    std::set<std::string> keys;
  };

  void open(bool is_map) {
    ++open_.back().nodes;
    open_.push_back({is_map});
  }

  std::vector<Collection> open_{1};
};

std::optional<RepeatedKeys> repeated_json_keys(std::string_view text) {
  JsonKeys keys;
  const bool parses = nlohmann::json::sax_parse(text, &keys, nlohmann::json::input_format_t::json,
                                                /*strict=*/true, /*ignore_comments=*/true);
  return parses ? std::optional(std::move(keys.repeated)) : std::nullopt;
}

std::optional<RepeatedKeys> repeated_yaml_keys(std::string_view text) {
  YamlKeys keys;
  std::istringstream stream{std::string(text)};
  try {
    YAML::Parser parser(stream);
    // yaml-cpp reports empty documents without end after a stray comma.
    for (auto left = std::count(text.begin(), text.end(), '\n') + 1; parser.HandleNextDocument(keys);
         --left) {
      if (left == 0) return std::nullopt;
    }
  } catch (const YAML::Exception&) {
    return std::nullopt;
  }
  return std::move(keys.repeated);
}

RepeatedKeys repeated_entry_keys(std::string_view text, ConfigFormat format) {
  const Sides sides({text, {}, {}});
  struct Level {
    PieceSpan lines;
    std::string prefix;
    size_t nesting = 0;
  };
  RepeatedKeys repeated;
  std::set<std::string> seen;
  for (std::vector<Level> pending{{sides.base}}; !pending.empty();) {
    const Level level = std::move(pending.back());
    pending.pop_back();
    for (const auto& entry : read_entries(level.lines, format)) {
      if (entry.is_list_item || entry.key.empty()) continue;
      const std::string key = level.prefix + entry.key;
      if (!seen.insert(key).second) repeated.insert(key);
      if (entry.has_entries() && level.nesting < deepest_entry)
        pending.push_back({entry.body, key + " ", level.nesting + 1});
    }
  }
  return repeated;
}

/// Nothing if the text does not parse.
std::optional<RepeatedKeys> repeated_keys(std::string_view text, ConfigFormat format) {
  if (format == ConfigFormat::json) return repeated_json_keys(text);
  if (format == ConfigFormat::yaml) return repeated_yaml_keys(text);
  return repeated_entry_keys(text, format);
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
        return "the checksum " + in_quotes(*checksum) + " may be that of another version";
    }
  }
  return std::nullopt;
}

}  // namespace

Doubt check_config(std::string_view path, const Versions& versions, std::string_view merged) {
  const auto format = config_format(path);
  if (!format) return std::nullopt;
  const auto in_result = repeated_keys(merged, *format);
  if (in_result && in_result->empty()) return std::nullopt;
  const auto in_target = repeated_keys(versions.target, *format);
  const auto in_source = repeated_keys(versions.source, *format);
  // A template, for example, is not meant to parse.
  if (!in_target || !in_source) return std::nullopt;
  if (!in_result)
    return std::string("the result would not be valid ") + (format == ConfigFormat::json ? "JSON" : "YAML");
  for (auto key = in_result->begin(); key != in_result->end(); key = in_result->upper_bound(*key)) {
    if (in_result->count(*key) > std::max(in_target->count(*key), in_source->count(*key)))
      return "the result would have " + in_quotes(*key) + " twice";
  }
  return std::nullopt;
}

Doubt check_checksums(const Alignment& target, const Alignment& source) {
  if (auto doubt = checksum_without_its_version(source, target)) return doubt;
  return checksum_without_its_version(target, source);
}

}  // namespace backhaul::textmerge
