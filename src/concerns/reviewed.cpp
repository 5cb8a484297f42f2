#include <utility>

#include "concerns/checks.hpp"
#include "pick/file_texts.hpp"
#include "pick/renames.hpp"

namespace backhaul::concerns {

Reviewed::Reviewed(const pick::Context& picked_in, const git::Oids& commits, const Composition& composed)
    : context(picked_in),
      objects(picked_in.repo.objects()),
      composition(composed),
      source_tree(objects.tree_of(commits.back())),
      target_tree(objects.tree_of(context.base)),
      result_tree(objects.tree_of(composition.head)),
      search(objects, source_tree, target_tree, result_tree) {
  for (const auto& resolution : composition.resolutions) {
    if (resolution.rule == Rule::move) moved_.insert(resolution.path);
  }
  std::map<std::string, size_t> latest;
  for (const auto& id : commits) add_commit(objects.commit(id), latest);
  const Strings changed = objects.changed_paths(target_tree, result_tree);
  std::set<std::string> unexplained(changed.begin(), changed.end());
  for (const auto& file : files) unexplained.erase(file.path);
  follow_renames(unexplained);
  for (const auto& path : unexplained) {
    const auto on_source = objects.leaf(source_tree, path);
    files.push_back({commits.back(), path, path, on_source, on_source});
  }
  for (auto& file : files) {
    file.target = objects.leaf(target_tree, file.path);
    file.result = objects.leaf(result_tree, file.path);
  }
}

/// `latest` has the position in `files` of each path's last edit.
void Reviewed::add_commit(const git::Commit& commit, std::map<std::string, size_t>& latest) {
  for (const auto& change : objects.diff(objects.parent_tree(commit), commit.tree)) {
    if (!latest.contains(change.path) || files[latest[change.path]].source != change.before) {
      const policy::PathRule* rule =
          moved_.contains(change.path) ? context.branch.rule_for(change.path) : nullptr;
      const bool is_moved = rule != nullptr && rule->rule == policy::Rule::move;
      latest[change.path] = files.size();
      files.push_back(
          {commit.id, change.path, is_moved ? rule->moved(change.path) : change.path, change.before});
    }
    files[latest[change.path]].source = change.after;
  }
}

/// Looking for renames takes a merge, so it waits for a sign of one: an edit to a file that the target lacks,
/// and one to a file that the change does not name.
void Reviewed::follow_renames(std::set<std::string>& unexplained) {
  if (unexplained.empty()) return;
  std::map<git::Oid, Strings> absent;
  for (const auto& file : files) {
    if (file.base && file.path == file.source_path && !objects.leaf(target_tree, file.path))
      absent[file.commit].push_back(file.path);
  }
  pick::Renames renames;
  for (const auto& [commit, paths] : absent)
    renames.merge(
        pick::find_renames(context.repo, objects.parent_tree(objects.commit(commit)), target_tree, paths));
  for (auto& file : files) {
    file.renamed = renames.contains(file.source_path);
    if (file.renamed) file.path = renames[file.source_path];
    unexplained.erase(file.path);
  }
}

std::string Reviewed::text(const std::optional<git::Entry>& entry) const {
  // A partial clone gets all that the checks will read in one request.
  if (!std::exchange(is_fetched_, true)) {
    std::vector<git::FileChange> sides;
    for (const auto& file : files)
      append(sides, {{"", file.base, file.source}, {"", file.target, file.result}});
    objects.prefetch(sides);
  }
  return pick::read_text(objects, entry).value_or("");
}

std::shared_ptr<const textmerge::MergedFile> Reviewed::read(const ReviewedFile& file) const {
  // Each check reads the files again. Those of an ordinary change are kept.
  constexpr size_t most_files_kept = 50;
  if (read_.contains(&file)) return read_[&file];
  auto merged = std::make_shared<const textmerge::MergedFile>(
      file.path, textmerge::Versions{text(file.base), text(file.target), text(file.source)},
      text(file.result));
  if (read_.size() < most_files_kept) read_[&file] = merged;
  return merged;
}

/// The other checks take a file that is too large for an empty one.
Concerns check_readable(const Reviewed& backport) {
  Concerns concerns;
  for (const auto& file : backport.files) {
    if (!file.was_merged() && !(file.is_changed() && file.language().is_code())) continue;
    if (!backport.text(file.result).empty()) continue;
    const std::string content = backport.objects.content(file.result);
    if (pick::is_too_large(content) && !git::is_binary(content))
      concerns.push_back(
          {ConcernKind::not_checked, file.path, file.path + " was not checked: it is too large"});
  }
  return concerns;
}

}  // namespace backhaul::concerns
