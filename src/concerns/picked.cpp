#include "concerns/picked.hpp"

#include "model/change.hpp"
#include "pick/file_texts.hpp"
#include "pick/renames.hpp"

namespace backhaul::concerns {

Picked::Picked(const pick::Context& picked_in, const git::Oids& commits, const Composition& composed)
    : context(picked_in), objects(picked_in.repo.objects()), composition(composed) {
  for (const auto& resolution : composition.resolutions) {
    if (resolution.rule == Rule::move) moved_.insert(resolution.path);
  }
  std::map<git::Oid, git::Commit> picks;
  for (git::Oid id = composition.head; id != context.base;) {
    const git::Commit commit = objects.commit(id);
    const git::Oids origins = origins_in(commit.message);
    if (!origins.empty()) picks.emplace(origins.back(), commit);
    // A person may have merged the target into the backport.
    if (commit.parents.size() != 1) break;
    id = commit.parents[0];
  }
  git::Oid tree = objects.tree_of(context.base);
  for (const auto& id : commits) {
    // A commit that changed nothing on the target has no pick.
    const auto found = picks.find(id);
    const git::Oid onto = found == picks.end() ? tree : objects.parent_tree(found->second);
    if (found != picks.end()) tree = found->second.tree;
    add_commit(objects.commit(id), onto, tree);
  }
}

void Picked::add_commit(const git::Commit& commit, const git::Oid& onto, const git::Oid& result) {
  source_tree_ = commit.tree;
  const git::Oid parent = objects.parent_tree(commit);
  const size_t first = files.size();
  Strings absent;
  std::set<std::string> explained;
  for (const auto& change : objects.diff(parent, commit.tree)) {
    const policy::PathRule* rule =
        moved_.contains(change.path) ? context.branch.rule_for(change.path) : nullptr;
    const std::string path =
        rule != nullptr && rule->rule == policy::Rule::move ? rule->moved(change.path) : change.path;
    files.push_back({commit.id, change.path, path, false, change.before, change.after,
                     objects.leaf(onto, path), objects.leaf(result, path)});
    explained.insert(path);
    if (change.before && !files.back().target && path == change.path) absent.push_back(path);
  }
  if (absent.empty()) return;
  // Looking for renames takes a merge, so it waits for a sign of one.
  const Strings changed = objects.changed_paths(onto, result);
  if (std::all_of(changed.begin(), changed.end(), [&](const auto& path) { return explained.contains(path); }))
    return;
  const pick::Renames renames = pick::find_renames(context.repo, parent, onto, absent);
  for (size_t i = first; i < files.size(); ++i) {
    const auto found = renames.find(files[i].source_path);
    if (found == renames.end()) continue;
    files[i].path = found->second;
    files[i].renamed = true;
    files[i].target = objects.leaf(onto, found->second);
    files[i].result = objects.leaf(result, found->second);
  }
}

std::string Picked::text(const std::optional<git::Entry>& entry) const {
  // A clone may lack large files. One that can fetch them does so.
  if (entry && !objects.has(entry->id) && !context.repo.promisor()) return "";
  return pick::read_text(objects, entry).value_or("");
}

const std::vector<git::FileChange>& Picked::differences() const {
  if (!differences_) differences_ = objects.diff(source_tree_, objects.tree_of(composition.head));
  return *differences_;
}

const std::map<std::string, git::Entry>& Picked::target_files() const {
  if (!target_files_) target_files_ = objects.files(objects.tree_of(context.base));
  return *target_files_;
}

std::vector<size_t> added_lines(std::string_view before, std::string_view after) {
  std::vector<size_t> lines;
  for (const auto& hunk : git::diff_lines(before, after)) {
    for (long line = hunk.after.start; line < hunk.after.end; ++line) lines.push_back(line);
  }
  return lines;
}

}  // namespace backhaul::concerns
