#include "history/notes.hpp"

#include "versions/version_files.hpp"

namespace backhaul::history {
namespace {

/// Whether a commit changes something of the component's other than its version.
bool concerns(const git::Objects& objects, const git::Oid& id, const policy::Component& component) {
  const git::Commit commit = objects.commit(id);
  for (const auto& file : objects.diff(objects.parent_tree(commit), commit.tree)) {
    if (!component.paths.empty() && !any_matches(component.paths, file.path)) continue;
    const auto is_this = [&](const policy::VersionFile& one) { return one.path == file.path; };
    const auto blanked = [&](const std::optional<git::Entry>& entry) {
      return versions::without_versions(objects.content(entry), file.path, component);
    };
    const bool holds_version = std::any_of(component.files.begin(), component.files.end(), is_this) ||
                               std::any_of(component.pins.begin(), component.pins.end(), is_this);
    if (!holds_version || blanked(file.before) != blanked(file.after)) return true;
  }
  return false;
}

}  // namespace

std::vector<Note> collect_notes(const git::Objects& objects, History history,
                                const policy::Component& component, const std::vector<ChangeStatus>& status) {
  history.link_reverts();
  std::multimap<git::Oid, const ChangeStatus*> originals;
  for (const auto& change : status) {
    if (change.incidental) continue;
    for (const auto& backport : change.backports) originals.emplace(backport, &change);
  }
  std::vector<Note> notes;
  // The number in a subject may be an issue's, which several changes share.
  std::set<std::pair<std::string, std::string>> noted;
  const auto add = [&](const Note& note) {
    if (noted.emplace(note.change.reference(), note.change.title).second) notes.push_back(note);
  };
  for (const auto& landing : history.landings) {
    if (landing.reverted_by || landing.reverts || !concerns(objects, landing.id(), component)) continue;
    bool credited = false;
    for (auto [one, end] = originals.equal_range(landing.id()); one != end; ++one) {
      const ChangeStatus& original = *one->second;
      // An earlier release has announced a change whose bulk it held.
      if (!history.find_commit(original.backports[0].hex()) ||
          !concerns(objects, original.change.commits[0], component))
        continue;
      add({original.change, original.author, "", original.state != State::backported});
      credited = credited || original.backports[0] == landing.id() ||
                 original.change.title == landing.change.title ||
                 contains(landing.message, original.change.commits[0].hex());
    }
    if (!credited) add({landing.change, landing.author});
  }
  return notes;
}

}  // namespace backhaul::history
