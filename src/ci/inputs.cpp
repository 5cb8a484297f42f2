#include "ci/inputs.hpp"

#include <fmt/format.h>

#include "ci/event.hpp"
#include "policy/policy.hpp"
#include "util/json.hpp"

namespace backhaul::ci {
namespace {

Error bad_input(const std::string& name, const std::string& problem, const std::string& hint) {
  return {ErrorKind::usage, fmt::format("the input '{}' {}", name, problem), hint};
}

/// A JavaScript pattern, which minds case and spells a named group otherwise.
Pattern translate_pattern(const std::string& name, const std::string& text) {
  static const Pattern named_group(R"(\(\?<(\w))");
  try {
    return Pattern("(?-i)" + named_group.replace(text, R"((?P<\1)"), Pattern::Mode::ignoring_case);
  } catch (const Error& error) {
    throw bad_input(name, fmt::format("cannot be used: {}", replace_all(error.what(), "(?-i)", "")),
                    "Write it in RE2's syntax, which has no look-around and no back-references.");
  }
}

policy::PullRequestOptions korthout_defaults() {
  return {.body = "# Description\nBackport of #{pr} to `{target}`.",
          .copy_labels = std::nullopt,
          .copy_assignees = false,
          .copy_reviewers = false,
          .copy_milestone = false};
}

}  // namespace

Inputs::Inputs(const Environment& environment) {
  constexpr std::string_view prefix = "INPUT_";
  for (const auto& [name, value] : environment) {
    if (name.starts_with(prefix)) values_[lower(name.substr(prefix.size()))] = trim(value);
  }
  require_one_of("cherry_picking", {"auto", "pull_request_head"});
  require_one_of("cherry_picking_merge_mode", {"default", "whitespace_tolerant"});
  require_one_of("merge_commits", {"fail", "skip"});
  require_one_of("auto_merge_method", {"merge", "squash", "rebase"});
  require_one_of("comment_style", {"legacy", "summary"});
  if (!text("source_pr_number").empty() && source_pr().value_or(0) < 1)
    throw bad_input("source_pr_number", "is not a number", "Give a pull request's number, such as 123.");
  read_experimental();
}

std::string Inputs::text(const std::string& name) const {
  return lookup(values_, name).value_or("");
}

std::optional<long> Inputs::source_pr() const {
  return parse_number(text("source_pr_number"));
}

Strings Inputs::targets() const {
  return words_of(text("target_branches"));
}

void Inputs::require_one_of(const std::string& name, const Strings& allowed) const {
  if (!text(name).empty() && !has(allowed, text(name)))
    throw bad_input(name, fmt::format("cannot be '{}'", text(name)),
                    "Use one of " + join(allowed, ", ") + ".");
}

void Inputs::read_experimental() {
  if (text("experimental").empty()) return;
  const auto json = Json::parse(text("experimental"), nullptr, false);
  const auto is_text = [](const Json& value) { return value.is_primitive(); };
  if (!json.is_object() || !std::all_of(json.begin(), json.end(), is_text)) {
    throw bad_input("experimental", "is not a JSON object of plain values",
                    R"(Write it as in {"conflict_resolution": "fail"}.)");
  }
  const auto name = [&](const char* key) {
    const Json value = json.value(key, Json());
    if (!value.is_null() && !value.is_string())
      throw bad_input("experimental", fmt::format("has a {} that is not text", key),
                      "Put it in double quotes.");
    return value.is_null() ? std::string() : std::string(trim(value.get<std::string>()));
  };
  downstream_repo_ = name("downstream_repo");
  if (!downstream_repo_.empty() && !name("downstream_owner").empty())
    downstream_repo_ = name("downstream_owner") + "/" + downstream_repo_;
  if (!json.contains("conflict_resolution")) return;
  const auto& resolution = json["conflict_resolution"];
  if (resolution != "fail" && resolution != "draft_commit_conflicts")
    throw bad_input("experimental", "has an unknown conflict_resolution",
                    "Use fail or draft_commit_conflicts.");
  on_conflict_ = resolution == "fail" ? policy::Fallback::stop : policy::Fallback::draft;
}

void Inputs::apply_names(policy::Policy& policy) const {
  const std::string pattern = text("label_pattern");
  if (pattern.empty() && values_.contains("label_pattern")) {
    policy.label_pattern.reset();
  } else if (!pattern.empty() && pattern != policy::Policy().label_pattern->expression()) {
    policy.label_pattern = translate_pattern("label_pattern", pattern);
    policy.label_branch = "$1";
    if (policy.label_pattern->group_count() == 0) {
      throw bad_input("label_pattern", "has no group for the branch's name",
                      "Put parentheses around that part, as in ^backport ([^ ]+)$.");
    }
  }
  const auto take = [&](const char* name, std::string& setting) {
    if (!text(name).empty()) setting = policy::respell_template(text(name));
  };
  take("branch_name", policy.pull_request.branch);
  take("pull_title", policy.pull_request.title);
  take("pull_description", policy.pull_request.body);
}

void Inputs::apply_metadata(policy::PullRequestOptions& options) const {
  const auto flag = [&](const char* name, bool& setting) {
    if (!text(name).empty()) setting = text(name) == "true";
  };
  flag("add_author_as_assignee", options.assign_author);
  flag("add_author_as_reviewer", options.request_author);
  flag("copy_assignees", options.copy_assignees);
  flag("copy_milestone", options.copy_milestone);
  flag("copy_requested_reviewers", options.copy_reviewers);
  flag("copy_all_reviewers", options.copy_past_reviewers);

  const auto list = [&](const char* name, Strings& setting) {
    for (const auto& item : split(text(name), ',')) {
      if (!trim(item).empty()) add_once(setting, std::string(trim(item)));
    }
  };
  list("add_labels", options.labels);
  list("add_reviewers", options.reviewers);
  list("add_team_reviewers", options.team_reviewers);
  if (const std::string pattern = text("copy_labels_pattern"); !pattern.empty())
    options.copy_labels = translate_pattern("copy_labels_pattern", pattern);

  bool merges = options.auto_merge != policy::AutoMerge::off;
  const auto method = policy::auto_merge_name.parse(text("auto_merge_method"))
                          .value_or(merges ? options.auto_merge : policy::AutoMerge::merge);
  flag("auto_merge_enabled", merges);
  options.auto_merge = merges ? method : policy::AutoMerge::off;
}

policy::Policy Inputs::laid_over(policy::Policy policy) const {
  if (from_action() && policy.file.name.empty()) policy.pull_request = korthout_defaults();
  apply_names(policy);
  apply_metadata(policy.pull_request);
  if (on_conflict_) policy.pull_request.on_conflict = *on_conflict_;
  if (text("cherry_picking_merge_mode") == "whitespace_tolerant") policy.resolve.infer = true;
  return policy;
}

}  // namespace backhaul::ci
