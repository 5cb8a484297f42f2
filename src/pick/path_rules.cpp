#include "pick/path_rules.hpp"

namespace backhaul::pick {
namespace {

/// Whether a path keeps the target's content whatever the change does to it. Notes why in `attempt`.
bool withhold(const Context& context, const std::string& path, Attempt& attempt) {
  const policy::PathRule* rule = context.branch.rule_for(path);
  if (rule != nullptr && rule->rule == policy::Rule::skip) {
    attempt.resolutions.push_back({.path = path, .rule = "skip"});
    return true;
  }
  if (!any_matches(context.regenerated, path)) return false;
  attempt.held.push_back(path);
  return true;
}

}  // namespace

Attempt merge_by_rules(const Context& context, const git::Sides& sides) {
  git::Objects& objects = context.repo.objects();
  Attempt attempt;
  git::Edits undone;
  for (const auto& change : objects.diff(sides.base, sides.source)) {
    if (withhold(context, change.path, attempt)) undone[change.path] = change.before;
  }
  git::Merge merge =
      git::merge_trees(context.repo, {sides.base, sides.target, objects.edit_tree(sides.source, undone)});
  // A rename on the target can carry an edit into a path that the change never named.
  git::Edits restored;
  for (const auto& change : objects.diff(sides.target, merge.tree)) {
    if (withhold(context, change.path, attempt)) restored[change.path] = change.before;
  }
  std::erase_if(merge.conflicts,
                [&](const git::Conflict& conflict) { return restored.contains(conflict.path); });
  attempt.tree = objects.edit_tree(merge.tree, restored);
  attempt.conflicts = std::move(merge.conflicts);
  return attempt;
}

}  // namespace backhaul::pick
