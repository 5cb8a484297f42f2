#include "backport/expected_ci.hpp"

#include "policy/document.hpp"
#include "util/workflow_filters.hpp"

namespace backhaul::backport {
namespace {

Strings listed_under(const policy::Node& node, std::string_view key) {
  const auto* found = node.find(key);
  if (found == nullptr) return {};
  if (found->node->kind == policy::Node::Kind::text) return {found->node->text};
  Strings texts;
  for (const auto& item : found->node->children) texts.push_back(item.node->text);
  return texts;
}

/// Whether a workflow runs on `event` for this branch, whatever files have changed.
bool always_runs(const policy::Node& workflow, const std::string& event, const std::string& branch) {
  const auto* events = workflow.find("on");
  if (events == nullptr) return false;
  const auto* found = events->node->find(event);
  if (found == nullptr) return has(listed_under(workflow, "on"), event);
  const policy::Node& filters = *found->node;
  const auto has_key = [&](const char* key) { return filters.find(key) != nullptr; };
  if (has_key("paths") || has_key("paths-ignore") ||
      (has_key("types") && !has(listed_under(filters, "types"), "opened")))
    return false;
  if (has_key("branches")) return passes_filters(listed_under(filters, "branches"), branch);
  if (has_key("branches-ignore")) return !passes_filters(listed_under(filters, "branches-ignore"), branch);
  return !has_key("tags") && !has_key("tags-ignore");
}

}  // namespace

std::set<std::string> services_in(const std::vector<forge::Check>& checks) {
  std::set<std::string> services;
  for (const auto& check : checks) {
    if (!check.is_backhauls()) services.insert(check.service);
  }
  return services;
}

std::set<std::string> expected_services(forge::Forge& forge, const Plan& plan) {
  const std::string base = plan.base.value().hex();
  const auto last = forge.pull_that_landed(base);
  if (last && last->base == plan.target.branch) return services_in(forge.list_checks(last->head_commit));
  auto checks = forge.list_checks(base);
  const auto originals = pulls_of(plan.sources);
  // A downstream repository has CI of its own.
  const auto home = originals.empty() ? std::nullopt : forge::Forge::parse_pull_url(originals.back().url);
  if (home && equal_ignoring_case(home->first, forge.site().repository))
    append(checks, forge.list_checks(originals.back().head_commit));
  return services_in(checks);
}

std::string expected_workflow(const git::Objects& objects, const forge::Forge& forge,
                              const Backport& backport) {
  const git::Oid tree = objects.tree_of(backport.head().value());
  for (const auto& folder : workflow_folders) {
    if (forge.capabilities().reads_only_github_folder && !folder.starts_with(".github")) continue;
    const auto files = objects.files(tree, folder);
    for (const auto& [path, entry] : files) {
      if (fs::path(path).parent_path() != folder || !(path.ends_with(".yml") || path.ends_with(".yaml")))
        continue;
      const std::string text = objects.content(entry);
      if (is_backhauls_workflow(path, text)) continue;
      try {
        const auto workflow = policy::read_document(text, path);
        if (always_runs(*workflow, "pull_request", backport.plan.target.branch) ||
            always_runs(*workflow, "push", backport.plan.branch))
          return path;
      } catch (const Error&) {
        return path;  // It may be one that the forge can read.
      }
    }
    if (!files.empty()) break;
  }
  return "";
}

}  // namespace backhaul::backport
