#include <fmt/format.h>

#include "setup/importers.hpp"
#include "util/error.hpp"
#include "util/pattern.hpp"

namespace backhaul::setup {
namespace {

/// Its templates are Handlebars. One that uses anything without an equivalent is left out.
void import_handlebars(Draft& draft, const std::string& origin, const std::string& key, std::string text) {
  static const std::map<std::string, std::string> spelling{{"targetBranch", "target"},
                                                           {"commitMessages", "title"},
                                                           {"sourcePullRequest.title", "title"},
                                                           {"sourcePullRequest.number", "pr"},
                                                           {"refValues", "pr"}};
  for (const auto& [theirs, ours] : spelling)
    text = Pattern(R"(\{\{\{?\s*)" + Pattern::escape(theirs) + R"(\s*\}\}\}?)")
               .replace(text, fmt::format("{{{}}}", ours));
  if (contains(text, "{{")) return draft.skip(origin, "it uses a variable that backhaul lacks");
  draft.set({"pull_request", key}, text, origin);
}

/// A mapping gives a label's pattern and a branch that may hold `$1`. Where that is not the whole name, each
/// existing branch that fits gets the label that would have led to it.
void import_label_mapping(Draft& draft, const std::string& origin, const std::string& pattern,
                          const std::string& branch, bool& pattern_is_taken) {
  if (branch == "$1" && !std::exchange(pattern_is_taken, true))
    return draft.set({"label_pattern"}, pattern, origin);
  static const Pattern anchors_and_escapes(R"(^\^|\$$|\\([^\w]))");
  static const Pattern group(R"(\([^()]*\))");
  const Pattern matcher(pattern);
  const Pattern fits("^" + replace_all(Pattern::escape(branch), Pattern::escape("$1"), "(.+)") + "$");
  bool used = false;
  for (const auto& name : draft.branches) {
    const auto found = fits.find(name);
    if (!found) continue;
    const std::string filled = found->size() > 1 ? group.replace(pattern, std::string((*found)[1])) : pattern;
    const std::string label = anchors_and_escapes.replace(filled, R"(\1)");
    if (!matcher.matches(label)) continue;
    if (name != draft.source()) draft.add_branch(name, label, origin);
    used = true;
  }
  if (!used)
    draft.skip(origin, fmt::format("no single label stands for {} and a branch {}", pattern, branch));
}

void import_backport_setting(Draft& draft, const std::string& origin, const std::string& key,
                             const Json& all) {
  using Keys = std::map<std::string, std::string>;
  static const Keys templates{
      {"prTitle", "title"}, {"prDescription", "body"}, {"backportBranchName", "branch"}};
  static const Keys same{{"targetPRLabels", "labels"},
                         {"assignees", "assignees"},
                         {"reviewers", "reviewers"},
                         {"draft", "draft"},
                         {"copySourcePRLabels", "copy_labels"},
                         {"copySourcePRReviewers", "copy_past_reviewers"}};
  const Json& value = all.at(key);
  if (key == "targetBranchChoices" || key == "targetBranches" || key == "branches") {
    for (const auto& choice : value) {
      const std::string name = choice.is_object() ? choice.at("name") : choice;
      if (name != draft.source()) draft.add_branch(name, "", origin);
    }
  } else if (key == "branchLabelMapping") {
    bool pattern_is_taken = false;
    for (const auto& item : value.items())
      import_label_mapping(draft, origin, item.key(), item.value(), pattern_is_taken);
  } else if (templates.contains(key)) {
    import_handlebars(draft, origin, templates.at(key), value);
  } else if (same.contains(key)) {
    draft.set({"pull_request", same.at(key)}, value, origin);
  } else if (key == "autoMerge") {
    if (value == true)
      draft.set({"pull_request", "auto_merge"}, all.value("autoMergeMethod", "merge"), origin);
  } else if (key == "commitConflicts") {
    if (value == true) draft.set({"pull_request", "on_conflict"}, "draft", origin);
  } else if (key == "signoff") {
    draft.set({"signoff"}, value, origin);
  } else if (!has(Strings{"$schema", "repoOwner", "repoName", "upstream", "autoMergeMethod", "sourceBranch"},
                  key)) {
    draft.skip(origin, "a policy has no such key");
  }
}

}  // namespace

void import_backportrc(Draft& draft, const std::string& file, const std::string& text) {
  const Json all = Json::parse(text, nullptr, false, /*ignore_comments=*/true);
  if (!all.is_object())
    throw Error(ErrorKind::usage, file + " is not a JSON object", "Correct it or move it away.");
  if (all.contains("sourceBranch")) draft.set({"source"}, all["sourceBranch"], file);
  for (const auto& item : all.items()) {
    const std::string origin = fmt::format("{} ({})", file, item.key());
    try {
      import_backport_setting(draft, origin, item.key(), all);
    } catch (const Json::exception&) {
      draft.skip(origin, "its value is not of the documented type");
    } catch (const Error& error) {
      draft.skip(origin, error.what());
    }
  }
}

}  // namespace backhaul::setup
