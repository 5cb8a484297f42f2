#include <fmt/format.h>

#include "policy/policy.hpp"
#include "setup/importers.hpp"
#include "util/pattern.hpp"

namespace backhaul::setup {
namespace {

Strings items_of(const std::string& text, char separator) {
  Strings items;
  for (const auto& item : split(text, separator)) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

/// `target_branches` applies to every pull request that passes the job's `if`, which usually tests a label.
void import_targets(Draft& draft, const std::string& origin, const std::string& targets,
                    const std::string& condition) {
  static const Pattern label_test(R"((!?)\s*\(?\s*contains\(\s*[\w.]*labels\.\*\.name\s*,\s*'([^']+)')");
  Strings labels;
  for (const auto& found : label_test.find_all(condition)) {
    if (found[1].empty()) add_once(labels, std::string(found[2]));
  }
  Strings names = items_of(targets, ' ');
  if (contains(targets, "${{")) {
    if (draft.releases.empty()) return draft.skip(origin, "it is an expression");
    names = {draft.releases[0]};
    draft.notes.push_back(fmt::format("{} is an expression; check that it means {}", origin, names[0]));
  }
  if (labels.empty()) {
    draft.skip(origin, "backporting every pull request; backhaul waits for a label");
    labels.emplace_back();
  }
  for (const auto& name : names) {
    for (const auto& label : labels) draft.add_branch(name, label, origin);
  }
}

void import_input(Draft& draft, const std::string& origin, const std::string& name,
                  const std::string& value) {
  using Keys = std::map<std::string, std::string>;
  static const Keys templates{
      {"branch_name", "branch"}, {"pull_title", "title"}, {"pull_description", "body"}};
  static const Keys lists{
      {"add_labels", "labels"}, {"add_reviewers", "reviewers"}, {"add_team_reviewers", "team_reviewers"}};
  static const Keys flags{
      {"add_author_as_assignee", "assign_author"},    {"add_author_as_reviewer", "request_author"},
      {"copy_assignees", "copy_assignees"},           {"copy_milestone", "copy_milestone"},
      {"copy_requested_reviewers", "copy_reviewers"}, {"copy_all_reviewers", "copy_past_reviewers"}};
  const auto set = [&](const std::string& key, const Json& to) {
    draft.set({"pull_request", key}, to, origin);
  };
  if (contains(value, "${{")) {
    draft.skip(origin, "it is an expression; keep it as an input of the action");
  } else if (templates.contains(name)) {
    set(templates.at(name), policy::respell_template(value));
  } else if (lists.contains(name)) {
    set(lists.at(name), items_of(value, ','));
  } else if (flags.contains(name)) {
    set(flags.at(name), value == "true");
  } else if (name == "label_pattern") {
    value.empty() ? draft.set({"label_pattern"}, "", origin) : draft.add_label_pattern(value, "$1", origin);
  } else if (name == "copy_labels_pattern") {
    set("copy_labels", value.empty() ? Json(false) : Json(value));
  } else if (name == "experimental" && contains(value, "draft_commit_conflicts")) {
    set("on_conflict", "draft");
  } else {
    draft.skip(origin, "a policy has no such key; keep it as an input of the action");
  }
}

}  // namespace

void import_korthout(Draft& draft, const std::string& file, const Node& job, const Node& step) {
  const Node& inputs = child(step, "with");
  // A step that is told its pull request is run by hand, which the new workflow offers too.
  const bool by_hand = inputs.find("source_pr_number") != nullptr;
  for (const auto& input : inputs.children) {
    if (by_hand && (input.key == "target_branches" || input.key == "source_pr_number")) continue;
    const std::string origin = fmt::format("{} ({})", file, input.key);
    const std::string value(trim(input.node->text));
    if (input.key == "target_branches") {
      if (!value.empty())
        import_targets(draft, origin, value, child(job, "if").text + " " + child(step, "if").text);
    } else if (input.key == "auto_merge_enabled" && !contains(value, "${{")) {
      const std::string& method = child(inputs, "auto_merge_method").text;
      if (value == "true")
        draft.set({"pull_request", "auto_merge"}, method.empty() ? "merge" : method, origin);
    } else if (input.key != "auto_merge_method") {
      import_input(draft, origin, input.key, value);
    }
  }
}

}  // namespace backhaul::setup
