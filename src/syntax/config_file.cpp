#include "syntax/config_file.hpp"

#include "syntax/comments.hpp"
#include "syntax/structure.hpp"
#include "util/text.hpp"

namespace backhaul::syntax {
namespace {

std::string without_versions(std::string_view code) {
  std::string text;
  for (const auto word : split_words(code)) {
    if (!is_version(word) && word != ",") text.append(word).append(" ");
  }
  return text;
}

bool is_filler(std::string_view line) {
  return code_of(line).empty() || line.starts_with(';');
}

/// Whether a line of code is part of the entry that starts with `first`.
bool is_inside(std::string_view line, std::string_view first, Format format) {
  if (format == Format::ini && first.starts_with('[')) return !line.starts_with('[');
  if (depth(line) != depth(first)) return depth(line) > depth(first);
  if (format != Format::yaml) return closes_bracket(line);
  return closes_bracket(line) || (trim(line).starts_with('-') && !trim(first).starts_with('-'));
}

ConfigEntry make_entry(PieceSpan comments, PieceSpan lines, const Language& language) {
  const std::string_view code = code_of(lines.front());
  const std::string key = key_of(code, language);
  ConfigEntry entry{key.empty() ? without_versions(code) : key, key.empty(), concat(comments),
                    std::string(lines.front()), lines.subspan(1)};
  if (!entry.body.empty() && closes_bracket(lines.back()) && ends_with_any(code, {"{", "[", "("})) {
    entry.closing_line = lines.back();
    entry.body = entry.body.first(entry.body.size() - 1);
  }
  std::string& last = entry.closing_line.empty() ? entry.first_line : entry.closing_line;
  if (language.format == Format::json && last.ends_with(",\n")) last.erase(last.size() - 2, 1);
  return entry;
}

}  // namespace

std::string key_of(std::string_view code, const Language& language) {
  const std::string key = language.heading.captured(code);
  // pip ignores case in a package's name, and takes `_` for `-`.
  return language.format == Format::requirements ? replace_all(lower(key), "_", "-") : key;
}

bool ConfigEntry::has_entries() const {
  const std::string_view code = code_of(first_line);
  if (code.starts_with("- ")) return !ends_with_any(code, {"|", "|-", ">", ">-"});
  return ends_with_any(code, {":", "{", "[", "(", "="}) || (code.starts_with('[') && code.ends_with(']'));
}

std::vector<ConfigEntry> read_entries(PieceSpan lines, const Language& language) {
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
      if (!filler && !is_inside(lines[line], lines[first], language.format)) break;
      // An indented comment, such as pip-compile's `# via`, is about the entry above it.
      if (!filler || (!is_blank(lines[line]) && depth(lines[line]) > depth(lines[first]))) end = line + 1;
    }
    entries.push_back(
        make_entry(lines.subspan(done, first - done), lines.subspan(first, end - first), language));
    done = end;
  }
  return entries;
}

}  // namespace backhaul::syntax
