#include "release/note_groups.hpp"

#include <set>

namespace backhaul::release {

report::Notes group_notes(const std::vector<report::Note>& notes, std::vector<policy::NotesGroup> groups,
                          forge::Forge* forge) {
  static const Pattern prefix(R"(^(\w+)(?:\([^)]*\))?!?: )");
  const bool by_label = !groups.empty() && forge != nullptr;
  if (groups.empty())
    groups = {
        {"Features", {"feat"}}, {"Fixes", {"fix"}}, {"Performance", {"perf"}}, {"Documentation", {"docs"}}};
  // In a long release not every pull request was read, and one search for each label makes up for that.
  std::map<std::string, std::set<long>> labelled;
  const auto has_label = [&](const Change& change, const std::string& label) {
    if (change.pull) {
      return std::any_of(change.pull->labels.begin(), change.pull->labels.end(),
                         [&](const auto& one) { return equal_ignoring_case(one, label); });
    }
    if (!change.pr) return false;
    const auto [entry, is_new] = labelled.try_emplace(label);
    if (is_new) {
      for (const auto& pull : forge->pulls_with_label(label)) entry->second.insert(pull.number);
    }
    return entry->second.contains(*change.pr);
  };

  report::Notes grouped;
  for (const auto& group : groups) grouped.push_back({group.heading});
  grouped.push_back({"Other changes"});
  for (const auto& note : notes) {
    const auto type = prefix.find(note.change.title);
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const policy::NotesGroup& one) {
      return std::any_of(one.labels.begin(), one.labels.end(), [&](const std::string& label) {
        return (type && equal_ignoring_case((*type)[1], label)) ||
               (by_label && has_label(note.change, label));
      });
    });
    grouped[static_cast<size_t>(group - groups.begin())].notes.push_back(note);
  }
  if (grouped.back().notes.size() == notes.size()) grouped.back().heading.clear();
  std::erase_if(grouped, [](const report::NoteGroup& group) { return group.notes.empty(); });
  return grouped;
}

}  // namespace backhaul::release
