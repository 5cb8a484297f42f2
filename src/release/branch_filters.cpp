#include "release/branch_filters.hpp"

#include <fmt/format.h>

#include "release/yaml_editor.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/pattern.hpp"

namespace backhaul::release {
namespace {

/// A branch filter of Actions: `*` stops at a slash, `**` does not, and `?`, `+` and `[]` are as in a
/// regular expression.
Pattern filter_pattern(std::string_view filter) {
  static const Pattern piece(R"(\*\*|\\.|\[[\w.-]+\]|(?s:.))");
  std::string expression;
  for (const auto& found : piece.find_all(filter)) {
    const std::string_view text = found[0];
    if (text[0] == '*') {
      expression += text.size() == 2 ? ".*" : "[^/]*";
    } else if (text.size() > 2 || ((text == "?" || text == "+") && !expression.empty())) {
      expression += text;
    } else {
      expression += Pattern::escape(text.substr(text.size() - 1));
    }
  }
  return Pattern("^" + expression + "$");
}

/// The filter that matches just this branch.
std::string filter_for(const std::string& branch) {
  static const Pattern filter_syntax(R"([+!])");
  return filter_syntax.replace(branch, R"(\\\0)");
}

Strings filters_at(const YamlEditor& editor, const Strings& path) {
  const auto node = editor.find(path);
  if (!node) return {};
  if (node->kind == policy::Node::Kind::text) return {node->text};
  Strings filters;
  for (const auto& item : node->children) filters.push_back(item.node->text);
  return filters;
}

void update_event(YamlEditor& editor, const std::string& event, const LineChange& change) {
  const Strings path{"on", event, "branches"};
  Strings filters = filters_at(editor, path);
  if (filters.empty()) return;
  // A pull request event that is limited to the source was not meant for release branches.
  const bool is_for_lines =
      event == "push" || std::any_of(change.existing.begin(), change.existing.end(),
                                     [&](const auto& line) { return passes_filters(filters, line); });
  for (const auto& line : change.added) {
    if (!is_for_lines || passes_filters(filters, line)) continue;
    filters.push_back(filter_for(line));
    editor.add_item(path, text_child("", filters.back()));
  }
  for (const auto& line : change.retired) {
    // An empty list is not valid.
    if (filters.size() > 1 && std::erase(filters, filter_for(line)) > 0)
      editor.remove_item(path, filter_for(line));
  }
  if (filters_at(editor, path) != filters)
    throw Error(ErrorKind::refused, fmt::format("the branches of `{}` are not a plain list", event), "");
}

}  // namespace

bool passes_filters(const Strings& filters, const std::string& branch) {
  bool passes = false;
  for (const auto& filter : filters) {
    const bool excludes = filter.starts_with('!');
    if (filter_pattern(filter.substr(excludes ? 1 : 0)).matches(branch)) passes = !excludes;
  }
  return passes;
}

std::string update_branch_filters(const std::string& text, const std::string& path,
                                  const LineChange& change) {
  static const Pattern runs_backhaul(R"((?im)^[^#\n]*(?:uses:.*backhaul|backhaul bot))");
  if (fs::path(path).stem() != "backhaul" && !runs_backhaul.matches(text)) return text;
  YamlEditor editor(text, path);
  const std::string unchanged = editor.text();
  for (const char* event : {"push", "pull_request", "pull_request_target"})
    update_event(editor, event, change);
  return editor.text() == unchanged ? text : editor.text();
}

}  // namespace backhaul::release
