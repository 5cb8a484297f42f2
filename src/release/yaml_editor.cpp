#include "release/yaml_editor.hpp"

#include <fmt/format.h>

#include "util/error.hpp"
#include "util/pattern.hpp"

namespace backhaul::release {

using policy::Node;

Node::Child text_child(const std::string& key, const std::string& text) {
  return {key, 0, std::make_shared<Node>(Node{Node::Kind::text, text})};
}

Node::Child group_child(const std::string& key, Node::Kind kind, std::vector<Node::Child> children) {
  return {key, 0, std::make_shared<Node>(Node{kind, "", std::move(children)})};
}

YamlEditor::YamlEditor(std::string text, std::string file) : text_(std::move(text)), file_(std::move(file)) {
  static const Pattern flow_document(R"(^(?:\xef\xbb\xbf)?(?:\s|#.*\n|---)*\{)");
  if (const auto found = flow_document.find(text_)) root_brace_ = (*found)[0].size();
  if (!text_.ends_with('\n')) insert_lines(text_.size(), "\n");
}

std::shared_ptr<const Node> YamlEditor::find(const Strings& path) const {
  std::shared_ptr<const Node> node = policy::read_document(text_, file_);
  for (const auto& key : path) {
    const Node::Child* child = node->find(key);
    if (child == nullptr) return nullptr;
    node = std::shared_ptr<const Node>(child->node);
  }
  return node;
}

void YamlEditor::insert(Strings path, Node::Child child) {
  static const Pattern flow(R"(^(?:\s|#.*\n|&\S+)*\{)");
  int levels = 1;
  for (; !find(path); path.pop_back(), ++levels) child = group_child(path.back(), Node::Kind::map, {child});
  if (path.empty() && !root_brace_) return insert_lines(text_.size(), block(child, "", levels));
  const size_t value = path.empty() ? *root_brace_ - 1 : value_start(path);
  const bool is_null = find(path)->kind == Node::Kind::null;
  if (is_null) drop_null(value);
  if (is_null && root_brace_) text_.insert(value, " {}");
  const std::string_view rest = std::string_view(text_).substr(value);
  if (const auto brace = flow.find(rest)) {
    const bool empty = trim(rest.substr((*brace)[0].size())).starts_with('}');
    text_.insert(value + (*brace)[0].size(),
                 fmt::format("{}: {}{}", scalar(child.key), inlined(*child.node), empty ? "" : ", "));
    return;
  }
  insert_lines(text_.find('\n', value) + 1, block(child, std::string(inner_indent(value), ' '), levels));
}

void YamlEditor::replace(const Strings& path, const std::string& old_word, const std::string& new_word) {
  const size_t at = text_.find(old_word, value_start(path));
  if (at != std::string::npos) text_.replace(at, old_word.size(), new_word);
}

void YamlEditor::add_item(const Strings& path, const Node::Child& item) {
  static const Pattern before_value(R"(^(?:\s|#.*\n|&\S+)*)");
  const auto old = find(path);
  if (!old) return insert({path.begin(), path.end() - 1}, group_child(path.back(), Node::Kind::list, {item}));
  const size_t value = value_start(path);
  const std::string text = inlined(*item.node);
  if (old->kind == Node::Kind::null) {
    drop_null(value);
    if (!root_brace_) {
      return insert_lines(text_.find('\n', value) + 1,
                          fmt::format("{}- {}\n", std::string(inner_indent(value), ' '), text));
    }
    text_.insert(value, " [" + text + "]");
    return;
  }
  const size_t start = value + before_value.find(std::string_view(text_).substr(value)).value()[0].size();
  if (old->kind == Node::Kind::text || text_[start] == '[' || text_[start] == '{')
    return add_inline_item(path, start, text);
  const size_t indent = start - text_.rfind('\n', start) - 1;
  const size_t end = block_end(value);
  insert_lines(end, fmt::format("{}- {}\n", std::string(indent, ' '), text));
  if (old->kind == Node::Kind::list) return;
  // A single mapping becomes the first item.
  const std::string first = replace_all(text_.substr(start, end - 1 - start), "\n", "\n  ");
  text_.replace(start, end - 1 - start, "- " + first);
}

/// Only the parser knows where a value ends, so each place where it may is tried.
void YamlEditor::add_inline_item(const Strings& path, size_t start, const std::string& item) {
  const auto old = find(path);
  const bool is_list = old->kind == Node::Kind::list;
  const std::string old_text = inlined(*old);
  const std::string items = is_list ? old_text.substr(1, old_text.size() - 2) : old_text;
  const std::string addition = items.empty() ? item : ", " + item;
  const std::string original = text_;
  for (size_t end = start + 1; end < original.size(); ++end) {
    const size_t next = original.find_first_not_of(" \t\r\n", end);
    const bool may_end = next == std::string::npos || contains("]},#", original.substr(next, 1)) ||
                         original[end] == '\r' || original[end] == '\n';
    if (!may_end || contains(" \t\r\n", original.substr(end - 1, 1))) continue;
    text_ = original;
    text_.insert(end, is_list ? addition : addition + "]");
    if (!is_list) text_.insert(start, "[");
    try {
      const auto now = find(path);
      if (now && inlined(*now) == fmt::format("[{}{}]", items, addition)) return;
    } catch (const Error&) {
      continue;  // That place was inside the value.
    }
  }
  throw Error(ErrorKind::policy, fmt::format("the value of {} is not written out", path.back()), "");
}

void YamlEditor::remove_item(const Strings& path, const std::string& item) {
  const std::string word = R"(["']?)" + Pattern::escape(item) + R"(["']?)";
  // A line of its own, an item that follows another, or one that starts the list.
  const Pattern place(
      fmt::format(R"((?m)(^ *- +{0} *(?:#.*)?\r?\n)|(,\s*{0})\s*[,\]]|\[\s*({0}\s*, *))", word));
  const auto found = place.find(text_, value_start(path));
  for (size_t group = 1; found && group < found->size(); ++group) {
    const std::string_view text = (*found)[group];
    if (!text.empty()) text_.erase(static_cast<size_t>(text.data() - text_.data()), text.size());
  }
}

/// The place after the colon of the last key of `path`.
size_t YamlEditor::value_start(const Strings& path) const {
  const auto lines = split_lines(text_);
  std::shared_ptr<const Node> node = find({});
  size_t at = 0;
  for (const auto& key : path) {
    const Node::Child child = *node->find(key);
    at = std::max(at, static_cast<size_t>(lines.at(child.line - 1).data() - text_.data()));
    const auto found = Pattern(R"((?m)(?:^|[\s{,])["']?)" + Pattern::escape(key) + R"(["']? *:)")
                           .find(std::string_view(text_).substr(at));
    if (!found) throw Error(ErrorKind::policy, fmt::format("the key {} is not written out", key), "");
    at = static_cast<size_t>((*found)[0].data() - text_.data()) + (*found)[0].size();
    node = child.node;
  }
  return at;
}

/// The place after the last line of a value that is written under its key.
size_t YamlEditor::block_end(size_t value) const {
  const size_t key_line = text_.rfind('\n', value - 1) + 1;
  const size_t key_indent = text_.find_first_not_of(' ', key_line) - key_line;
  size_t end = text_.find('\n', value) + 1;
  for (const auto line : split_lines(std::string_view(text_).substr(end))) {
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    const size_t indent = line.find_first_not_of(' ');
    if (indent < key_indent || (indent == key_indent && !line.substr(indent).starts_with("- "))) break;
    end = static_cast<size_t>(line.data() - text_.data()) + line.size();
  }
  return end;
}

/// The indentation of the lines under a key.
size_t YamlEditor::inner_indent(size_t value) const {
  static const Pattern next_key(R"(\n( *)[^ #\r\n])");
  const size_t line = text_.rfind('\n', value - 1) + 1;
  const size_t own_indent = text_.find_first_not_of(' ', line) - line;
  const auto next = next_key.find(text_, value);
  return next && (*next)[1].size() > own_indent ? (*next)[1].size() : own_indent + 2;
}

void YamlEditor::drop_null(size_t value) {
  static const Pattern null(R"(^ *(?:~|null|Null|NULL))");
  if (const auto found = null.find(std::string_view(text_).substr(value)))
    text_.erase(value, (*found)[0].size());
}

void YamlEditor::insert_lines(size_t at, const std::string& lines) {
  text_.insert(at, contains(text_, "\r\n") ? replace_all(lines, "\n", "\r\n") : lines);
}

std::string YamlEditor::scalar(const std::string& text) const {
  static const Pattern plain(R"(^(?:[A-Za-z][\w./ -]*\w|\d[\w./-]*[A-Za-z])$)");
  if (!root_brace_ && plain.matches(text) && lower(text) != "null") return text;
  std::string quoted = "\"";
  for (const char c : text) {
    quoted += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{:04x}", static_cast<int>(c))
              : c == '"' || c == '\\'             ? std::string{'\\', c}
                                                  : std::string{c};
  }
  return quoted + "\"";
}

std::string YamlEditor::inlined(const Node& node) const {
  static const Pattern pull_number(R"(^[1-9]\d{0,8}$)");
  if (node.kind == Node::Kind::null) return "null";
  if (node.kind == Node::Kind::text) return scalar(node.text);
  const bool is_map = node.kind == Node::Kind::map;
  Strings items;
  for (const auto& child : node.children) {
    const bool is_number = child.key == "change" && pull_number.matches(child.node->text);
    items.push_back((is_map ? scalar(child.key) + ": " : "") +
                    (is_number ? child.node->text : inlined(*child.node)));
  }
  return (is_map ? "{" : "[") + join(items, ", ") + (is_map ? "}" : "]");
}

/// The first `levels` of mappings get a line for each key, and a list of mappings gets one for each item.
std::string YamlEditor::block(const Node::Child& child, const std::string& indent, int levels) const {
  const auto& inner = child.node->children;
  const bool is_list = child.node->kind == Node::Kind::list;
  if (inner.empty() || (is_list ? inner[0].node->kind != Node::Kind::map : levels == 0))
    return fmt::format("{}{}: {}\n", indent, scalar(child.key), inlined(*child.node));
  std::string text = fmt::format("{}{}:\n", indent, scalar(child.key));
  for (const auto& one : inner)
    text += is_list ? fmt::format("{}  - {}\n", indent, inlined(*one.node))
                    : block(one, indent + "  ", levels - 1);
  return text;
}

}  // namespace backhaul::release
