#include "release/policy_edit.hpp"

#include <fmt/format.h>

#include "policy/load.hpp"
#include "release/yaml_editor.hpp"
#include "util/error.hpp"
#include "versions/version.hpp"

namespace backhaul::release {
namespace {

using policy::Node;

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

/// Whether a branch is as it was before, apart from what the edit asks for.
bool is_as_asked(const policy::Branch& old, const policy::Branch& now, const PolicyEdit& edit) {
  auto expected = old.exclude;
  if (const auto added = edit.exclusions.find(old.name); added != edit.exclusions.end())
    append(expected, added->second);
  const auto is_same = [](const auto& a, const auto& b) {
    return a.change == b.change && a.reason == b.reason;
  };
  return now.state == (has(edit.retired, old.name) ? policy::State::retired : old.state) &&
         std::equal(expected.begin(), expected.end(), now.exclude.begin(), now.exclude.end(), is_same);
}

void apply(YamlEditor& editor, const policy::Policy& before, const PolicyEdit& edit) {
  for (const auto& name : edit.retired) {
    if (editor.find({"branches", name, "state"})) {
      editor.replace({"branches", name, "state"}, policy::state_name(before.branch(name).state), "retired");
    } else {
      editor.insert({"branches", name}, text_child("state", "retired"));
    }
  }
  for (const auto& [name, exclusions] : edit.exclusions) {
    for (const auto& one : exclusions) {
      editor.add_item({"branches", name, "exclude"},
                      group_child("", Node::Kind::map,
                                  {text_child("change", one.change), text_child("reason", one.reason)}));
    }
  }
  if (edit.line && !before.lists(edit.line->branch))
    editor.insert({"branches"}, entry_for(*edit.line, *editor.find({})));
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

std::string describe(const PolicyEdit& edit) {
  Strings parts;
  if (edit.line) parts.push_back(fmt::format("list {}", edit.line->branch));
  if (!edit.retired.empty()) parts.push_back("retire " + join(edit.retired, ", "));
  for (const auto& [name, exclusions] : edit.exclusions) {
    Strings changes;
    for (const auto& one : exclusions) changes.push_back(one.change);
    parts.push_back(fmt::format("exclude {} from {}", summarise(changes), name));
  }
  return join(parts, " and ");
}

std::string edit_policy(const std::string& text, const std::string& file, const PolicyEdit& edit) {
  const policy::Policy before = policy::parse(text, file);
  YamlEditor editor(text, file);
  const std::string unchanged = editor.text();
  std::string problem = "other branches would change with it";
  try {
    apply(editor, before, edit);
    const policy::Policy after = policy::parse(editor.text(), file);
    Strings names = edit.retired;
    for (const auto& branch : before.branches) names.push_back(branch.name);
    for (const auto& added : edit.exclusions) names.push_back(added.first);
    if (edit.line) names.push_back(edit.line->branch);
    if (std::all_of(names.begin(), names.end(), [&](const std::string& name) {
          return after.lists(name) && is_as_asked(before.branch(name), after.branch(name), edit);
        }))
      return editor.text() == unchanged ? text : editor.text();
  } catch (const Error& error) {
    problem = error.what();
  }
  throw Error(ErrorKind::refused, fmt::format("cannot edit the branches of {} safely: {}", file, problem),
              fmt::format("Edit `branches` by hand to {}, then run again.", describe(edit)));
}

}  // namespace backhaul::release
