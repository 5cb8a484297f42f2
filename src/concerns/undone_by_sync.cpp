#include "concerns/undone_by_sync.hpp"

#include <fmt/format.h>

#include <set>

#include "git/line_diff.hpp"
#include "git/range.hpp"

namespace backhaul::concerns {
namespace {

/// What leads from one version of a file to another, in parts that can be looked for in a third.
std::set<std::string> differences_between(const git::Objects& objects,
                                          const std::optional<git::Entry>& before,
                                          const std::optional<git::Entry>& after) {
  if (before == after) return {};
  if (!after) return {"deleted"};
  std::set<std::string> parts;
  const std::string text = objects.content(after);
  if (!git::is_binary(text)) {
    for (const auto& [line, count] : git::changed_lines(objects.content(before), text).net())
      parts.insert((count > 0 ? "+" : "-") + line);
  }
  if (parts.empty() && (!before || before->id != after->id)) parts.insert(after->id.hex());
  if (before && before->mode != after->mode) parts.insert(fmt::format("mode {}", after->mode));
  return parts;
}

bool has_edit_of_its_own(const git::Repository& repo, const git::Oid& fork, const git::Oid& source,
                         const git::Oid& tip, const std::string& path) {
  const git::Objects& objects = repo.objects();
  const auto file_at = [&](const git::Oid& commit) { return objects.leaf(objects.tree_of(commit), path); };
  std::set<std::string> own = differences_between(objects, file_at(fork), file_at(tip));
  if (own.empty()) return false;
  for (const auto& commit : repo.run_for_ids({{"rev-list", source.hex(), "^" + fork.hex(), "--", path}})) {
    for (const auto& part : differences_between(objects, file_at(fork), file_at(commit))) own.erase(part);
    if (own.empty()) return false;
  }
  return true;
}

}  // namespace

Concerns undone_by_sync(const git::Repository& repo, git::Origin& origin, const std::string& source,
                        const git::Oid& tip, const Strings& paths) {
  if (paths.empty()) return {};
  Concerns found;
  try {
    const git::Oid source_tip = origin.fetch_branch(source);
    auto fork = origin.connect({tip, source_tip});
    if (!fork) throw Error(ErrorKind::git, "the branches have no commit in common", "Fetch their history.");
    git::fetch_range(repo, origin, source_tip, {tip});
    // Once the branch is merged back, the merge base is a commit of the branch, whose edits the source may
    // never have had.
    const git::Oids since =
        repo.run_for_ids({{"rev-list", "--first-parent", source_tip.hex(), "^" + tip.hex()}});
    if (!since.empty()) {
      const git::Oids parents = repo.objects().commit(since.back()).parents;
      if (!parents.empty()) fork = parents[0];
    }
    for (const auto& path : paths) {
      if (!has_edit_of_its_own(repo, *fork, source_tip, tip, path)) continue;
      found.push_back(
          {ConcernKind::dropped, path,
           fmt::format("the branch has an edit to {} that {} never had, and the `sync` rule undoes it", path,
                       source)});
    }
  } catch (const Error& error) {
    found.push_back(
        {ConcernKind::not_checked, "",
         fmt::format("the `sync` rule may undo edits that only the branch has: {}", error.what())});
  }
  return found;
}

}  // namespace backhaul::concerns
