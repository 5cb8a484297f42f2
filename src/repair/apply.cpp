#include "repair/apply.hpp"

#include <fmt/format.h>

#include "git/commit.hpp"
#include "model/change.hpp"
#include "pick/file_texts.hpp"
#include "pick/path_rules.hpp"

namespace backhaul::repair {
namespace {

void record_edits(const git::Objects& objects, Composition& work, const git::Oid& before,
                  const git::Oid& after, const std::string& detail) {
  const Strings known = repaired_paths(work.resolutions);
  for (const auto& path : objects.changed_paths(before, after)) {
    if (!has(known, path))
      work.resolutions.push_back(
          {.path = path, .rule = Rule::repair, .needs_review = true, .detail = detail});
  }
}

}  // namespace

git::Oid with_edits(const pick::Context& context, const git::Oid& onto, const git::Oid& before,
                    const git::Oid& after) {
  git::Objects& objects = context.repo.objects();
  git::Edits deletions;
  git::Edits others;
  for (const auto& change : objects.diff(before, after)) {
    if (any_matches(context.regenerated, change.path)) continue;
    (change.after ? others : deletions)[change.path] = change.after;
  }
  // Deletions first, since a file may take the place of a folder.
  return objects.edit_tree(objects.edit_tree(onto, deletions), others);
}

Composition settle_conflicts(const pick::Context& context, Composition work, const git::Oid& tree) {
  const git::Objects& objects = context.repo.objects();
  for (const auto& conflict : work.conflicts) {
    std::string detail = git::conflict_kind_name(conflict.kind) + " conflict";
    const auto kept = objects.leaf(tree, conflict.path);
    if (!kept && !conflict.target) {
      detail += fmt::format(": {} does not have the file, so it is left out", context.branch.name);
    } else if (kept == objects.leaf(work.marked_tree, conflict.path)) {
      // A conflict without markers looks settled even if nobody has looked at it.
      detail += fmt::format(", which the agent did not touch, so the {}'s version stays",
                            kept == conflict.target ? "target" : "source");
    }
    work.resolutions.push_back({.path = conflict.path,
                                .rule = Rule::repair,
                                .needs_review = true,
                                .detail = detail,
                                .excerpts = pick::compare_result(objects, conflict, kept)});
  }
  record_edits(objects, work, work.marked_tree, tree, "edited, although it did not conflict");
  pick::resume(context, work, tree, Rule::repair);
  return work;
}

Composition add_correction(const pick::Context& context, Composition work, const git::Oids& sources,
                           const git::Oid& tree) {
  const git::Objects& objects = context.repo.objects();
  const git::Oid picked = objects.tree_of(work.head);
  if (tree == picked) return work;
  // What was first written for a conflict may be gone now.
  for (auto& resolution : work.resolutions) {
    if (objects.leaf(picked, resolution.path) != objects.leaf(tree, resolution.path))
      resolution.excerpts.clear();
  }
  record_edits(objects, work, picked, tree, "edited after a step failed");
  const std::string message = git::add_trailer(fmt::format("Repair for {}", context.branch.name),
                                               pick::repair_trailer(sources.back()));
  work.head = pick::commit_own_work(context.repo, work.head, tree, message, work.signoff);
  return work;
}

std::optional<git::Oid> find_correction(const pick::Context& context, const Composition& work,
                                        const git::Oids& sources) {
  if (!context.reuse || !context.other_backports) return std::nullopt;
  const git::Objects& objects = context.repo.objects();
  const git::Oid picked = objects.tree_of(work.head);
  for (const auto& other : context.other_backports()) {
    for (const auto& id : other.commits) {
      const git::Commit commit = objects.commit(id);
      if (!contains(commit.message, pick::repair_trailer(sources.back())) ||
          !origins_in(commit.message).empty())
        continue;
      const pick::Attempt merged =
          pick::merge_by_rules(context, {objects.parent_tree(commit), picked, commit.tree});
      if (merged.conflicts.empty() && merged.tree != picked) return merged.tree;
    }
  }
  return std::nullopt;
}

Strings repaired_paths(const std::vector<Resolution>& resolutions) {
  Strings paths;
  for (const auto& resolution : resolutions) {
    if (resolution.rule == Rule::repair) add_once(paths, resolution.path);
  }
  return paths;
}

}  // namespace backhaul::repair
