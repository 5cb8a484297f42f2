#include "steps/api_guard.hpp"

#include <iterator>
#include <set>

namespace backhaul::steps {
namespace {

using Symbols = std::set<std::string>;

void collect(const git::Objects& objects, const std::vector<policy::ApiRule>& rules, const std::string& path,
             const std::optional<git::Entry>& entry, Symbols& symbols) {
  for (const auto& rule : rules) {
    if (!rule.match.matches(path)) continue;
    const std::string content = objects.content(entry);
    for (const auto line : split_lines(content)) {
      for (const auto& groups : rule.symbol.find_all(first_line(line))) {
        const auto name =
            std::find_if(groups.begin() + 1, groups.end(), [](auto group) { return !group.empty(); });
        symbols.emplace(name == groups.end() ? groups[0] : *name);
      }
    }
  }
}

Strings only_in(const Symbols& these, const Symbols& those) {
  Strings names;
  std::set_difference(these.begin(), these.end(), those.begin(), those.end(), std::back_inserter(names));
  return names;
}

}  // namespace

ApiChange compare_api(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                      const git::Oid& before, const git::Oid& after) {
  Symbols old_names;
  Symbols new_names;
  std::set<std::string> read;
  for (const auto& change : objects.diff(before, after)) {
    collect(objects, rules, change.path, change.before, old_names);
    collect(objects, rules, change.path, change.after, new_names);
    read.insert(change.path);
  }
  if (old_names == new_names) return {};
  // A name that an unchanged file has too is neither gone nor new.
  std::vector<git::FileChange> unchanged;
  for (const auto& rule : rules) {
    for (const auto& [path, entry] : objects.files(after, rule.match.fixed_prefix())) {
      if (rule.match.matches(path) && read.insert(path).second) unchanged.push_back({path, entry});
    }
  }
  objects.prefetch(unchanged);
  Symbols elsewhere;
  for (const auto& file : unchanged) collect(objects, rules, file.path, file.before, elsewhere);
  old_names.insert(elsewhere.begin(), elsewhere.end());
  new_names.merge(elsewhere);
  return {only_in(new_names, old_names), only_in(old_names, new_names)};
}

}  // namespace backhaul::steps
