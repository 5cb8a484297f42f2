#include "steps/api_guard.hpp"

#include <fmt/format.h>

#include <set>

namespace backhaul::steps {
namespace {

using Symbols = std::set<std::string>;

Symbols public_names(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                     const std::string& path, const std::optional<git::Entry>& entry) {
  Symbols symbols;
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
  return symbols;
}

Symbols public_names_outside(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                             const git::Oid& tree, std::set<std::string> paths) {
  std::vector<git::FileChange> files;
  for (const auto& rule : rules) {
    for (const auto& [path, entry] : objects.files(tree, rule.match.fixed_prefix())) {
      if (rule.match.matches(path) && paths.insert(path).second) files.push_back({path, entry});
    }
  }
  objects.prefetch(files);
  Symbols symbols;
  for (const auto& file : files) symbols.merge(public_names(objects, rules, file.path, file.before));
  return symbols;
}

}  // namespace

ApiChange compare_api(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                      const git::Oid& before, const git::Oid& after) {
  std::map<std::string, Strings> left;  // Each name that a file lost, and those files.
  Symbols arrived;
  Symbols stayed;
  std::set<std::string> changed;
  for (const auto& change : objects.diff(before, after)) {
    Symbols old_names = public_names(objects, rules, change.path, change.before);
    for (const auto& name : public_names(objects, rules, change.path, change.after))
      (old_names.erase(name) > 0 ? stayed : arrived).insert(name);
    for (const auto& name : old_names) left[name].push_back(change.path);
    changed.insert(change.path);
  }
  if (left.empty() && arrived.empty()) return {};
  stayed.merge(public_names_outside(objects, rules, after, changed));

  ApiChange change;
  for (const auto& name : arrived) {
    if (!left.contains(name) && !stayed.contains(name)) change.added.push_back(name);
  }
  for (const auto& [name, paths] : left) {
    if (arrived.contains(name)) continue;
    if (stayed.contains(name)) {
      change.displaced.push_back(fmt::format("{} ({})", name, summarise(paths)));
    } else {
      change.removed.push_back(name);
    }
  }
  return change;
}

bool finds_names(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                 const git::Oid& tree) {
  for (const auto& rule : rules) {
    for (const auto& [path, entry] : objects.files(tree, rule.match.fixed_prefix())) {
      if (!public_names(objects, rules, path, entry).empty()) return true;
    }
  }
  return false;
}

}  // namespace backhaul::steps
