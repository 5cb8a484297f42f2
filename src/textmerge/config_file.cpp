#include "textmerge/config_file.hpp"

#include "textmerge/structure.hpp"
#include "textmerge/words.hpp"
#include "util/pattern.hpp"

namespace backhaul::textmerge {
namespace {

std::optional<std::string> first_group(const Pattern& pattern, std::string_view code) {
  const auto groups = pattern.find(code);
  return groups ? std::optional(std::string(groups->at(1))) : std::nullopt;
}

/// pip ignores case in a package's name, and takes `_` for `-`.
std::optional<std::string> package_key(const Pattern& pattern, std::string_view code) {
  const auto name = first_group(pattern, code);
  return name ? std::optional(replace_all(lower(*name), "_", "-")) : std::nullopt;
}

std::optional<std::string> key_of(std::string_view code, ConfigFormat format) {
  static const Pattern json_key(R"re(^"((?:[^"\\]|\\.)*)"\s*:)re");
  static const Pattern yaml_key(R"re(^["']?(\w[^"':]*)["']?:(?:\s|$))re");
  static const Pattern section(R"(^(\[[^\[\]]+\])$)");
  static const Pattern setting(R"re(^"?([\w.-]+)"?\s*[=:](?:[^=]|$))re");
  static const Pattern pinned(R"re(^["']?(\w[\w.-]*)(?:\[[^\]]*\])?\s*(?:[<>]|[=~!]=))re");
  static const Pattern package(R"(^(\w[\w.-]*)\s*(?:[\[<>=~!;@]|$))");
  static const Pattern module(R"(^((?:(?:require|replace|exclude|retract|tool) +)?[^\s(]+))");
  switch (format) {
    case ConfigFormat::json:
      return first_group(json_key, code);
    case ConfigFormat::yaml:
      return first_group(yaml_key, code);
    case ConfigFormat::ini:
      if (auto key = first_group(section, code)) return key;
      if (auto key = first_group(setting, code)) return key;
      return package_key(pinned, code);
    case ConfigFormat::requirements:
      return package_key(package, code);
    case ConfigFormat::go_mod:
      return first_group(module, code);
  }
  return std::nullopt;
}

std::string without_versions(std::string_view code) {
  std::string text;
  for (const auto word : split_words(code)) {
    if (!is_version(word) && word != ",") text.append(word).append(" ");
  }
  return text;
}

bool is_filler(std::string_view line) {
  return is_blank(line) || is_comment(line) || line.starts_with(';');
}

/// Whether a line of code is part of the entry that starts with `first`.
bool is_inside(std::string_view line, std::string_view first, ConfigFormat format) {
  if (format == ConfigFormat::ini && first.starts_with('[')) return !line.starts_with('[');
  if (depth(line) != depth(first)) return depth(line) > depth(first);
  if (format != ConfigFormat::yaml) return closes_bracket(line);
  return closes_bracket(line) || (trim(line).starts_with('-') && !trim(first).starts_with('-'));
}

ConfigEntry make_entry(PieceSpan comments, PieceSpan lines, ConfigFormat format) {
  const std::string_view code = code_of(lines.front());
  const auto key = key_of(code, format);
  ConfigEntry entry{key ? *key : without_versions(code), !key, concat(comments), std::string(lines.front()),
                    lines.subspan(1)};
  if (!entry.body.empty() && closes_bracket(lines.back()) && ends_with_any(code, {"{", "[", "("})) {
    entry.closing_line = lines.back();
    entry.body = entry.body.first(entry.body.size() - 1);
  }
  std::string& last = entry.closing_line.empty() ? entry.first_line : entry.closing_line;
  if (format == ConfigFormat::json && last.ends_with(",\n")) last.erase(last.size() - 2, 1);
  return entry;
}

}  // namespace

std::optional<ConfigFormat> config_format(std::string_view path) {
  static const Pattern requirements(R"((?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in)$)");
  const std::string name = lower(path.substr(path.find_last_of('/') + 1));
  if (ends_with_any(name, {".json", ".jsonc"})) return ConfigFormat::json;
  if (ends_with_any(name, {".yml", ".yaml"})) return ConfigFormat::yaml;
  if (ends_with_any(name, {".toml", ".ini", ".cfg", ".properties", ".env"})) return ConfigFormat::ini;
  if (name == "go.mod") return ConfigFormat::go_mod;
  if (requirements.matches(path)) return ConfigFormat::requirements;
  return std::nullopt;
}

bool ConfigEntry::has_entries() const {
  const std::string_view code = code_of(first_line);
  if (code.starts_with("- ")) return !ends_with_any(code, {"|", "|-", ">", ">-"});
  return ends_with_any(code, {":", "{", "[", "(", "="}) || (code.starts_with('[') && code.ends_with(']'));
}

std::vector<ConfigEntry> read_entries(PieceSpan lines, ConfigFormat format) {
  std::vector<ConfigEntry> entries;
  for (size_t done = 0; done < lines.size();) {
    size_t first = done;
    while (first < lines.size() && is_filler(lines[first])) ++first;
    if (first == lines.size()) {
      entries.push_back({.comments = concat(lines.subspan(done))});
      break;
    }
    size_t end = first + 1;
    for (size_t line = end; line < lines.size(); ++line) {
      const bool filler = is_filler(lines[line]);
      if (!filler && !is_inside(lines[line], lines[first], format)) break;
      // An indented comment, such as pip-compile's `# via`, is about the entry above it.
      if (!filler || (!is_blank(lines[line]) && depth(lines[line]) > depth(lines[first]))) end = line + 1;
    }
    entries.push_back(make_entry(Range{done, first}.of(lines), Range{first, end}.of(lines), format));
    done = end;
  }
  return entries;
}

bool is_version(std::string_view word) {
  return word.starts_with('v') ? word.size() > 1 && is_number(word.substr(1))
                               : is_number(word) && contains(word, ".");
}

}  // namespace backhaul::textmerge
