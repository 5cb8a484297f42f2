#include "pick/renames.hpp"

#include "git/merge.hpp"

namespace backhaul::pick {

// A diff would compare every vanished file with every new one. A merge looks only for the files that the
// other side edits, so each gets an edit that can be recognised wherever it lands.
Renames find_renames(const git::Repository& repo, const git::Oid& from, const git::Oid& to,
                     const Strings& paths) {
  git::Objects& objects = repo.objects();
  git::Edits probes;
  std::map<git::Oid, std::string> probed;
  for (const auto& path : paths) {
    const auto entry = objects.leaf(from, path);
    if (!entry || !entry->is_file() || objects.leaf(to, path)) continue;
    const git::Oid probe = objects.write_blob('\0' + path);
    probes[path] = git::Entry{entry->mode, probe};
    probed[probe] = path;
  }
  Renames renames;
  if (probes.empty()) return renames;
  const auto note = [&](const std::string& path, const std::optional<git::Entry>& entry) {
    if (entry && probed.contains(entry->id) && objects.leaf(to, path)) renames[probed[entry->id]] = path;
  };
  const git::Merge merge = git::merge_trees(repo, {from, to, objects.edit_tree(from, probes)});
  for (const auto& conflict : merge.conflicts) note(conflict.path, conflict.source);
  for (const auto& change : objects.diff(to, merge.tree)) note(change.path, change.after);
  return renames;
}

}  // namespace backhaul::pick
