#include "release/note_groups.hpp"

#include <set>

namespace backhaul::release {
namespace {

/// `[ci] fix(io): Close it` has `ci` and `fix`.
Strings prefixes_of(std::string_view title) {
  static const Pattern prefix(R"(^(?:\[([^\]]+)\]:? *|([\w.-]+)(?:\([^)]*\))?!?: +))");
  Strings prefixes;
  while (const auto found = prefix.find(title)) {
    prefixes.emplace_back((*found)[1].empty() ? (*found)[2] : (*found)[1]);
    title.remove_prefix((*found)[0].size());
  }
  return prefixes;
}

/// Tells whether a change has one of some names as a label or a prefix.
class Classifier {
public:
  explicit Classifier(forge::Forge* forge) : forge_(forge) {}

  bool fit(const Strings& names, const Change& change) {
    const Strings prefixes = prefixes_of(change.title);
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
      return has_ignoring_case(prefixes, name) || has_label(change, name);
    });
  }

private:
  bool has_label(const Change& change, const std::string& label) {
    if (forge_ == nullptr || !change.pr) return false;
    if (change.pull) return has_ignoring_case(change.pull->labels, label);
    // In a long release not every pull request was read, and one search for each label makes up for that.
    const auto [entry, is_new] = labelled_.try_emplace(label);
    if (is_new) {
      for (const auto& pull : forge_->pulls_with_label(label)) entry->second.insert(pull.number);
    }
    return entry->second.contains(*change.pr);
  }

  forge::Forge* forge_;
  std::map<std::string, std::set<long>> labelled_;
};

}  // namespace

report::Notes group_notes(std::vector<report::Note> notes, const policy::NotesOptions& options,
                          forge::Forge* forge) {
  static const Pattern says_fix(R"((?i)^(?:\[[^\]]*\]:? *)*fix(?:e[sd])? )");
  static const std::vector<policy::NotesGroup> usual{{"Features", {"feat", "feature"}},
                                                     {"Fixes", {"fix", "bug", "bugfix"}},
                                                     {"Performance", {"perf"}},
                                                     {"Documentation", {"docs", "doc"}}};
  Classifier by_label(forge);
  Classifier by_title(nullptr);
  std::erase_if(notes, [&](const report::Note& note) { return by_label.fit(options.omit, note.change); });
  const auto& groups = options.groups.empty() ? usual : options.groups;
  Classifier& names = options.groups.empty() ? by_title : by_label;
  const auto first_group = [&](const auto& fits) -> size_t {
    return std::find_if(groups.begin(), groups.end(), [&](const auto& one) { return fits(one.labels); }) -
           groups.begin();
  };
  const auto group_of = [&](const report::Note& note) {
    return first_group([&](const Strings& labels) { return names.fit(labels, note.change); });
  };
  const auto is_other = [&](const report::Note& note) { return group_of(note) == groups.size(); };
  if (notes.empty()) return {};
  if (options.groups.empty() && std::all_of(notes.begin(), notes.end(), is_other)) return {{"", notes}};

  report::Notes grouped;
  for (const auto& group : groups) grouped.push_back({group.heading});
  grouped.push_back({"Other changes"});
  const size_t fixes = first_group([](const Strings& labels) { return has_ignoring_case(labels, "fix"); });
  for (const auto& note : notes)
    grouped[is_other(note) && says_fix.matches(note.change.title) ? fixes : group_of(note)].notes.push_back(
        note);
  if (grouped.back().notes.size() == notes.size()) grouped.back().heading.clear();
  std::erase_if(grouped, [](const report::NoteGroup& group) { return group.notes.empty(); });
  return grouped;
}

}  // namespace backhaul::release
