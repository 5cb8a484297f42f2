#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "concerns/outline.hpp"

namespace backhaul::concerns {
namespace {

/// Whether less than half of the smaller set is in the other.
template <typename T>
bool share_little(const std::set<T>& one, const std::set<T>& other) {
  const auto shared =
      std::count_if(one.begin(), one.end(), [&](const T& item) { return other.contains(item); });
  return 2 * static_cast<size_t>(shared) < std::min(one.size(), other.size());
}

/// git counts a licence and other comments towards the likeness of two files.
bool code_differs(const Picked& picked, const PickedFile& file) {
  const auto code_of = [&](const std::optional<git::Entry>& entry) {
    const std::string text = picked.text(entry);
    const Outline outline(text, language_of(file.path));
    std::set<std::string> lines;
    for (const auto& line : outline.lines()) {
      if (line.is_code) lines.emplace(line.text);
    }
    return lines;
  };
  return share_little(code_of(file.base), code_of(file.target));
}

/// The paths that some commit added without removing any file, or removed without adding one, since the
/// branches parted. Such a commit renamed nothing.
std::set<std::string> never_renamed(const Picked& picked, const git::Oid& commit, const Strings& paths) {
  const pick::Context& context = picked.context;
  const git::Oid parent = picked.objects.commit(commit).parents.at(0);
  std::set<std::string> found;
  if (context.repo.is_shallow() && !context.origin.connect({context.base, parent})) return found;
  const git::Call log{
      .args = {"log", "--format=%H", "--no-patch", "--no-renames", "--diff-filter=AD", "--stdin"},
      .input = fmt::format("{}...{}\n--\n{}\n", context.base.hex(), parent.hex(), join(paths, "\n"))};
  const std::set<std::string> asked(paths.begin(), paths.end());
  const auto boundary = context.repo.shallow_boundary();
  for (const auto& id : context.repo.run_for_ids(log)) {
    if (boundary.contains(id)) continue;
    const git::Commit one = picked.objects.commit(id);
    const auto changes = picked.objects.diff(picked.objects.parent_tree(one), one.tree);
    const bool adds =
        std::any_of(changes.begin(), changes.end(), [](const auto& change) { return !change.before; });
    const bool removes =
        std::any_of(changes.begin(), changes.end(), [](const auto& change) { return !change.after; });
    // A backport that adds the source's file under the target's older path does not make it another file.
    if (adds == removes || contains(one.message, "(cherry picked from commit ")) continue;
    for (const auto& change : changes) {
      if ((!change.before || !change.after) && asked.contains(change.path)) found.insert(change.path);
    }
  }
  return found;
}

}  // namespace

Concerns check_wrong_file(const Picked& picked) {
  Strings paths;
  std::vector<const PickedFile*> renamed;
  for (const auto& file : picked.files) {
    if (!file.renamed || !file.landed()) continue;
    renamed.push_back(&file);
    if (!contains(file.path + file.source_path, "\n")) append(paths, {file.source_path, file.path});
  }
  if (paths.empty()) return {};
  const auto separate = never_renamed(picked, renamed.back()->commit, paths);
  Concerns concerns;
  for (const PickedFile* file : renamed) {
    // A file that was copied and later removed has moved all the same, so both ends must stand alone.
    const bool unrelated = separate.contains(file->path) && separate.contains(file->source_path);
    if (!unrelated && !code_differs(picked, *file)) continue;
    concerns.push_back(
        {ConcernKind::wrong_file, file->path,
         fmt::format("the edit to {} landed in {}, which git took for the same file under another "
                     "name but which seems unrelated",
                     file->source_path, file->path)});
  }
  return concerns;
}

}  // namespace backhaul::concerns
