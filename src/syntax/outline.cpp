#include "syntax/outline.hpp"

#include <fmt/format.h>

#include "syntax/config_file.hpp"
#include "util/pattern.hpp"

namespace backhaul::syntax {
namespace {

/// Deeper scopes count as part of the one around them, which keeps the work in proportion to the file.
constexpr size_t deepest_scope = 12;

/// An item of a YAML list is known by its first line.
std::string setting_name(std::string_view line, const Language& language) {
  static const Shape item = R"(^- +([\w-]+:.*))";
  const std::string key = key_of(line, language);
  return key.empty() ? item.captured(line) : key;
}

/// The name of what a line opens. Inside a function, calls and assignments that go on for lines have none.
std::string block_name(std::string_view line, const Language& language, bool in_function) {
  static const Pattern control(
      R"(^(?:\}|(?:if|else|elif|for|foreach|while|do|switch|try|catch|except|with|return|template|import|from)\b|@[\w.]+\())");
  static const Shape called_or_assigned = R"(^([A-Z][A-Z_]*\([^)]*\))|(\w[\w:~]*)(?:\[\w*\])*\s*(?:=\s|\())";
  if (control.matches(line)) return "";
  const std::string name = language.heading.captured(line);
  return name.empty() && !in_function ? called_or_assigned.captured(line) : name;
}

std::string constant_name(std::string_view line) {
  static const Shape constant = R"(^#\s*define\s+(\w+)|^([A-Z_][A-Z0-9_]*)\s*=[^=])";
  return constant.captured(line);
}

bool holds_functions(std::string_view line) {
  static const Pattern container(
      R"(\b(?:class|struct|interface|trait|impl|module|namespace|enum)\s[^(]*$|\bclass\s)");
  return container.matches(line);
}

/// A line such as `{` or `) -> int:` goes on with what the last line at its depth began.
bool continues_head(std::string_view line) {
  return line == "{" || line.starts_with(')');
}

/// Preprocessor lines and labels stand at the margin wherever they belong.
bool ignores_indentation(std::string_view line) {
  static const Pattern label(R"(^\w+:$)");
  return line.starts_with('#') || (line.ends_with(':') && label.matches(line));
}

struct Block {
  long depth;
  const Scope* scope;
  bool in_function;
};

}  // namespace

Outline::Outline(PieceSpan lines, PieceSpan code, const Language& language) {
  const bool is_prose = language.kind == Kind::prose;
  const bool is_settings = language.kind == Kind::settings;
  const auto depth_of = [&](size_t line) { return static_cast<long>(depth(lines[line])); };
  const auto is_structure = [&](size_t line) {
    const std::string_view content = trim(code[line]);
    return !is_prose && !content.empty() && trim(lines[line]).starts_with(content[0]) &&
           (language.indentation_is_syntax || is_settings || !ignores_indentation(content));
  };
  const auto opens_block = [&](size_t line) {
    size_t next = line + 1;
    while (next < code.size() && !is_structure(next)) ++next;
    return next < code.size() && (depth_of(next) > depth_of(line) || trim(code[next]) == "{");
  };
  std::vector<Block> open{{-2, &scopes_.try_emplace({}, 1).first->first, false}};
  const auto define = [&](const Scope* around, const std::string& name) {
    if (name.empty() || around->size() >= deepest_scope) return around;
    Scope scope = *around;
    scope.push_back(name);
    const auto entry = scopes_.try_emplace(std::move(scope), 0).first;
    ++entry->second;
    return &entry->first;
  };
  for (size_t line = 0; line < lines.size(); ++line) {
    const std::string_view content = trim(code[line]).substr(0, longest_line);
    const bool is_section = is_settings && code[line].starts_with('[') && content.size() > 2;
    const long level = is_section ? -1 : depth_of(line) + (continues_head(content) ? 1 : 0);
    const auto inside = std::partition_point(open.begin(), open.end(),
                                             [&](const Block& block) { return block.depth < level; });
    const Block around = *std::prev(inside);
    const Scope* scope = around.scope;
    const bool structure = is_structure(line);
    if (structure) open.erase(inside, open.end());
    if (structure && !continues_head(content) && (is_settings || opens_block(line))) {
      scope = define(scope, is_settings ? setting_name(content, language)
                                        : block_name(content, language, around.in_function));
      open.push_back({level, scope, scope == around.scope ? around.in_function : !holds_functions(content)});
    } else if (level == 0 && language.is_code() && !content.empty()) {
      scope = define(scope, constant_name(content));
    }
    // A label at the margin is still in its function.
    if (level == 0 && !structure && language.is_code() && content.ends_with(':')) scope = open.back().scope;
    const bool is_heading = is_prose && content.starts_with('#');
    lines_.push_back({trim(lines[line]), scope, has_words(content) && !is_heading});
  }
}

int Outline::count(const Scope& scope) const {
  const auto found = scopes_.find(scope);
  return found == scopes_.end() ? 0 : found->second;
}

bool encloses(const Scope& outer, const Scope& inner) {
  return outer.size() <= inner.size() && std::equal(outer.begin(), outer.end(), inner.begin());
}

std::string quote_scope(const Scope& scope) {
  return fmt::format("`{}`", truncate(join(scope, "."), 120));
}

}  // namespace backhaul::syntax
