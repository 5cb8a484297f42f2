#include <fmt/format.h>

#include "concerns/checks.hpp"

namespace backhaul::concerns {
namespace {

/// Whether the two files share less than half of the smaller one's code. git counts a licence and other
/// comments towards their likeness.
bool code_differs(const textmerge::MergedFile& file) {
  const auto code_of = [](const syntax::Code& code) {
    std::set<std::string_view> lines;
    for (const auto& line : code.outline().lines()) {
      if (line.is_code) lines.insert(line.text);
    }
    return lines;
  };
  const auto ours = code_of(file.target);
  const auto theirs = code_of(file.base);
  const auto shared = std::ranges::count_if(ours, [&](auto line) { return theirs.contains(line); });
  return 2 * static_cast<size_t>(shared) < std::min(ours.size(), theirs.size());
}

/// The paths that some commit added without removing any file, or removed without adding one, since the
/// branches parted. Such a commit renamed nothing.
std::set<std::string> never_renamed(const Reviewed& backport, const git::Oid& commit, const Strings& paths) {
  const pick::Context& context = backport.context;
  const git::Oid parent = backport.objects.commit(commit).parents.at(0);
  std::set<std::string> found;
  if (context.repo.is_shallow() && !context.origin.connect({context.base, parent})) {
    throw Error(ErrorKind::git, "this shallow clone does not reach the commit at which the branches parted",
                "Run `git fetch --unshallow`.");
  }
  const git::Call log{
      .args = {"log", "--format=%H", "--no-patch", "--no-renames", "--diff-filter=AD", "--stdin"},
      .input = fmt::format("{}...{}\n--\n{}\n", context.base.hex(), parent.hex(), join(paths, "\n"))};
  const std::set<std::string> asked(paths.begin(), paths.end());
  const auto boundary = context.repo.shallow_boundary();
  for (const auto& id : context.repo.run_for_ids(log)) {
    if (boundary.contains(id)) continue;
    const git::Commit one = backport.objects.commit(id);
    const auto changes = backport.objects.diff(backport.objects.parent_tree(one), one.tree);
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

Concerns check_wrong_file(const Reviewed& backport) {
  Strings paths;
  std::vector<const ReviewedFile*> renamed;
  for (const auto& file : backport.files) {
    if (!file.renamed || !file.is_changed()) continue;
    renamed.push_back(&file);
    if (!contains(file.path + file.source_path, "\n")) append(paths, {file.source_path, file.path});
  }
  if (paths.empty()) return {};
  const auto separate = never_renamed(backport, renamed.back()->commit, paths);
  Concerns concerns;
  for (const ReviewedFile* file : renamed) {
    // A file that was copied and later removed has moved all the same, so both ends must stand alone.
    const bool unrelated = separate.contains(file->path) && separate.contains(file->source_path);
    if (!unrelated && !code_differs(*backport.read(*file))) continue;
    concerns.push_back(
        {ConcernKind::wrong_file, file->path,
         fmt::format("the edit to {} landed in {}, which git took for the same file under another "
                     "name but which seems unrelated",
                     file->source_path, file->path)});
  }
  return concerns;
}

}  // namespace backhaul::concerns
