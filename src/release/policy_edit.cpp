#include "release/policy_edit.hpp"

#include <fmt/format.h>

#include "policy/document.hpp"
#include "policy/load.hpp"
#include "util/error.hpp"
#include "versions/version.hpp"

namespace backhaul::release {
namespace {

using policy::Node;

Node::Child text_child(const std::string& key, const std::string& text) {
  return {key, 0, std::make_shared<Node>(Node{Node::Kind::text, text})};
}

Node::Child group_child(const std::string& key, Node::Kind kind, std::vector<Node::Child> children) {
  return {key, 0, std::make_shared<Node>(Node{kind, "", std::move(children)})};
}

/// Inserts keys into YAML text, in the style of the place where they go.
class YamlEditor {
public:
  YamlEditor(std::string text, std::string file) : text_(std::move(text)), file_(std::move(file)) {
    static const Pattern flow_document(R"(^(?:\s|#.*|---)*\{)");
    if (const auto found = flow_document.find(text_)) root_brace_ = (*found)[0].size();
    if (!text_.ends_with('\n')) text_ += '\n';
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::shared_ptr<const Node> document() const { return policy::read_document(text_, file_); }

  /// Makes `child` the first key of the mapping at `path`, or the last key of the document.
  void insert(const Strings& path, const Node::Child& child) {
    static const Pattern flow(R"(^(?:\s|#.*|&\S+)*\{)");
    static const Pattern next_key(R"(\n( *)[^ #\r\n])");
    const std::string newline = contains(text_, "\r\n") ? "\r\n" : "\n";
    if (path.empty() && !root_brace_) {
      text_ += replace_all(block(child, ""), "\n", newline);
      return;
    }
    const size_t value = path.empty() ? *root_brace_ - 1 : value_start(path);
    const std::string_view rest = std::string_view(text_).substr(value);
    if (const auto brace = flow.find(rest)) {
      const bool empty = trim(rest.substr((*brace)[0].size())).starts_with('}');
      text_.insert(value + (*brace)[0].size(),
                   fmt::format("{}: {}{}", scalar(child.key), inlined(*child.node), empty ? "" : ", "));
      return;
    }
    const size_t line = text_.rfind('\n', value - 1) + 1;
    const size_t own_indent = text_.find_first_not_of(' ', line) - line;
    const auto next = next_key.find(rest);
    const size_t indent = next && (*next)[1].size() > own_indent ? (*next)[1].size() : own_indent + 2;
    text_.insert(text_.find('\n', value) + 1,
                 replace_all(block(child, std::string(indent, ' ')), "\n", newline));
  }

  /// Replaces the word at `path`.
  void replace(const Strings& path, const std::string& old_word, const std::string& new_word) {
    const size_t at = text_.find(old_word, value_start(path));
    if (at != std::string::npos) text_.replace(at, old_word.size(), new_word);
  }

private:
  /// The place after the colon of the last key of `path`.
  [[nodiscard]] size_t value_start(const Strings& path) const {
    const auto lines = split_lines(text_);
    std::shared_ptr<const Node> node = document();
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

  [[nodiscard]] std::string scalar(const std::string& text) const {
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

  [[nodiscard]] std::string inlined(const Node& node) const {
    if (node.kind == Node::Kind::null) return "null";
    if (node.kind == Node::Kind::text) return scalar(node.text);
    const bool is_map = node.kind == Node::Kind::map;
    Strings items;
    for (const auto& child : node.children)
      items.push_back((is_map ? scalar(child.key) + ": " : "") + inlined(*child.node));
    return (is_map ? "{" : "[") + join(items, ", ") + (is_map ? "}" : "]");
  }

  /// Mappings down to a branch's keys get a line for each key.
  [[nodiscard]] std::string block(const Node::Child& child, const std::string& indent, int depth = 0) const {
    const int levels = indent.empty() ? 2 : 1;
    if (child.node->kind != Node::Kind::map || child.node->children.empty() || depth >= levels)
      return fmt::format("{}{}: {}\n", indent, scalar(child.key), inlined(*child.node));
    std::string text = fmt::format("{}{}:\n", indent, scalar(child.key));
    for (const auto& inner : child.node->children)
      text += block(inner, indent + "  ", indent.empty() ? 0 : 1);
    return text;
  }

  std::string text_;
  std::string file_;
  std::optional<size_t> root_brace_;  ///< The place after it, if the whole document is in JSON's style.
};

Node::Child entry_for(const NewLine& line, const Node& document) {
  std::vector<Node::Child> keys{text_child("state", "active")};
  std::vector<Node::Child> items;
  for (const auto& label : line.labels) items.push_back(text_child("", label));
  if (!items.empty()) keys.push_back(group_child("labels", Node::Kind::list, std::exchange(items, {})));
  for (const auto& [component, numbers] : line.lines) items.push_back(text_child(component, numbers));
  if (!items.empty()) keys.push_back(group_child("lines", Node::Kind::map, items));
  const Node::Child* branches = document.find("branches");
  const Node::Child* source = branches != nullptr ? branches->node->find(line.source) : nullptr;
  for (const char* key : {"ctk", "env", "matrix", "generate", "format", "api", "verify"}) {
    if (source != nullptr && source->node->find(key) != nullptr) keys.push_back(*source->node->find(key));
  }
  return group_child(line.branch, Node::Kind::map, keys);
}

bool is_listed_in(const policy::Policy& policy, const std::string& name) {
  return std::any_of(policy.branches.begin(), policy.branches.end(),
                     [&](const policy::Branch& branch) { return branch.name == name; });
}

}  // namespace

Strings lines_to_retire(const policy::Policy& policy, const std::string& source, const std::string& branch) {
  if (policy.branch(branch).state == policy::State::retired) return {};
  std::vector<std::pair<versions::Version, std::string>> others;
  for (const auto& listed : policy.branches) {
    const auto numbers = versions::parse_version(versions::line_in_name(listed.name));
    if (numbers && listed.name != source && listed.name != branch && listed.state != policy::State::retired)
      others.emplace_back(*numbers, listed.name);
  }
  std::stable_sort(others.begin(), others.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  Strings retired;
  for (long at = 0; policy.support_window && at < std::ssize(others); ++at) {
    if (at + 1 >= *policy.support_window) retired.push_back(others[at].second);
  }
  return retired;
}

std::string edit_policy(std::string text, const std::string& file, const NewLine& line,
                        const Strings& retired) {
  const policy::Policy before = policy::parse(text, file);
  if (is_listed_in(before, line.branch) && retired.empty()) return text;
  YamlEditor editor(std::move(text), file);
  std::string problem = "other branches would change with it";
  try {
    for (const auto& name : retired) {
      if (editor.document()->find("branches")->node->find(name)->node->find("state") != nullptr) {
        editor.replace({"branches", name, "state"}, policy::state_name(before.branch(name).state), "retired");
      } else {
        editor.insert({"branches", name}, text_child("state", "retired"));
      }
    }
    const Node::Child entry = entry_for(line, *editor.document());
    if (editor.document()->find("branches") == nullptr) {
      editor.insert({}, group_child("branches", Node::Kind::map, {entry}));
    } else if (!is_listed_in(before, line.branch)) {
      editor.insert({"branches"}, entry);
    }
    const policy::Policy after = policy::parse(editor.text(), file);
    const auto is_right = [&](const policy::Branch& old) {
      return is_listed_in(after, old.name) &&
             after.branch(old.name).state == (has(retired, old.name) ? policy::State::retired : old.state);
    };
    if (is_listed_in(after, line.branch) &&
        std::all_of(before.branches.begin(), before.branches.end(), is_right))
      return editor.text();
  } catch (const Error& error) {
    problem = error.what();
  }
  throw Error(ErrorKind::refused, fmt::format("cannot edit the branches of {} safely: {}", file, problem),
              fmt::format("List {} under `branches`{} by hand, then run again.", line.branch,
                          retired.empty() ? "" : fmt::format(" and retire {}", join(retired, ", "))));
}

}  // namespace backhaul::release
