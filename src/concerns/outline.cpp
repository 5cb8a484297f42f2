#include "concerns/outline.hpp"

#include <fmt/format.h>

#include "textmerge/lines.hpp"
#include "util/pattern.hpp"

namespace backhaul::concerns {
namespace {

/// Deeper scopes count as part of the one around them, which keeps the work in proportion to the file.
constexpr size_t deepest_scope = 12;

/// The groups of the first match, joined.
std::string captured(const Pattern& pattern, std::string_view line) {
  Strings parts;
  const auto groups = pattern.find(line.substr(0, 300));
  for (size_t i = 1; groups && i < groups->size(); ++i) {
    if (!(*groups)[i].empty()) parts.emplace_back(trim((*groups)[i]));
  }
  return join(parts, ".");
}

std::string key_name(std::string_view line) {
  static const Pattern key(R"(^\[+([^\]]+)\]+$|^- +([\w-]+:.*)|^["']?([\w./@-]+)["']?\s*(?::(?:\s|$)|=))");
  return captured(key, line);
}

/// The name of what a line opens. Inside a function, calls and assignments that go on for lines have none.
std::string block_name(std::string_view line, bool in_function) {
  static const Pattern keyword(
      R"(^(?:[\w@]+\s+)*?(?:def|class|fn|function|interface|trait|module|proc|sub|type|func)\s+)"
      R"((?:\(\w*\s*\*?(\w+)[^)]*\)\s*)?([\w:.]*\w)|^(?:\w+\s+)*(?:struct|enum|union|namespace)\s+(\w+)[^(=]*$|)"
      R"(^(impl\b[^{]*)|^(case\s.*):$|^(?:@?test|it|describe|context|t\.Run)[ (]+["'{]([^"'}]+))");
  static const Pattern control(
      R"(^(?:\}|(?:if|else|elif|for|foreach|while|do|switch|try|catch|except|with|return|template|import|from)\b|@))");
  static const Pattern other(R"(^([A-Z][A-Z_]*\([^)]*\))|(\w[\w:~]*)(?:\[\w*\])*\s*(?:=\s|\())");
  if (control.matches(line)) return "";
  const std::string name = captured(keyword, line);
  return name.empty() && !in_function ? captured(other, line) : name;
}

std::string constant_name(std::string_view line) {
  static const Pattern constant(R"(^#\s*define\s+(\w+)|^([A-Z_][A-Z0-9_]*)\s*=[^=])");
  return captured(constant, line);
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

Outline::Outline(const std::string& text, Language language) {
  const std::string code = without_comments(text, language);
  const auto raw_lines = split_lines(text);
  const auto code_lines = split_lines(code);
  const auto depth_of = [&](size_t line) { return static_cast<long>(textmerge::depth(raw_lines[line])); };
  const auto is_structure = [&](size_t line) {
    const std::string_view content = trim(code_lines[line]);
    return language != Language::prose && !content.empty() && trim(raw_lines[line]).starts_with(content[0]) &&
           (language == Language::python || language == Language::config || !ignores_indentation(content));
  };
  const auto opens_block = [&](size_t line) {
    size_t next = line + 1;
    while (next < code_lines.size() && !is_structure(next)) ++next;
    return next < code_lines.size() && (depth_of(next) > depth_of(line) || trim(code_lines[next]) == "{");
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
  for (size_t line = 0; line < raw_lines.size(); ++line) {
    const std::string_view content = trim(code_lines[line]);
    const bool is_section =
        language == Language::config && code_lines[line].starts_with('[') && content.size() > 2;
    const long depth = is_section ? -1 : depth_of(line) + (continues_head(content) ? 1 : 0);
    const auto inside = std::partition_point(open.begin(), open.end(),
                                             [&](const Block& block) { return block.depth < depth; });
    const Block around = *std::prev(inside);
    const Scope* scope = around.scope;
    const bool structure = is_structure(line);
    if (structure) open.erase(inside, open.end());
    if (structure && !continues_head(content) && (language == Language::config || opens_block(line))) {
      scope = define(
          scope, language == Language::config ? key_name(content) : block_name(content, around.in_function));
      open.push_back({depth, scope, scope == around.scope ? around.in_function : !holds_functions(content)});
    } else if (depth == 0 && is_program(language) && !content.empty()) {
      scope = define(scope, constant_name(content));
    }
    // A label at the margin is still in its function.
    if (depth == 0 && !structure && is_program(language) && content.ends_with(':')) scope = open.back().scope;
    const bool is_heading = language == Language::prose && content.starts_with('#');
    lines_.push_back({trim(raw_lines[line]), scope, textmerge::has_words(content) && !is_heading});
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

}  // namespace backhaul::concerns
