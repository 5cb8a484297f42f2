#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "git/attributes.hpp"

namespace backhaul::concerns {
namespace {

/// Whether both sides replaced one line of the base, in different ways.
bool both_edit_a_line(const Picked& picked, const PickedFile& file) {
  const std::string base = picked.text(file.base);
  const auto replacements = [&](const std::optional<git::Entry>& side) {
    const std::string text = picked.text(side);
    const auto lines = split_lines(text);
    std::map<long, std::string> by_line;
    for (const auto& hunk : git::diff_lines(base, text)) {
      for (long i = 0; i < hunk.before.end - hunk.before.start && hunk.after.start + i < hunk.after.end; ++i)
        by_line.emplace(hunk.before.start + i, lines[hunk.after.start + i]);
    }
    return by_line;
  };
  const auto theirs = replacements(file.source);
  if (theirs.empty()) return false;
  const auto ours = replacements(file.target);
  return std::any_of(theirs.begin(), theirs.end(), [&](const auto& item) {
    const auto found = ours.find(item.first);
    return found != ours.end() && found->second != item.second;
  });
}

}  // namespace

Concerns check_duplicate_by_union(const Picked& picked) {
  std::set<std::string> settled;
  for (const auto& resolution : picked.composition.resolutions) settled.insert(resolution.path);
  Strings paths;
  for (const auto& file : picked.files) {
    if (file.was_merged() && !settled.contains(file.path) && both_edit_a_line(picked, file))
      add_once(paths, file.path);
  }
  if (paths.empty()) return {};
  const git::Attributes attributes(picked.context.repo, picked.objects.tree_of(picked.context.base), paths,
                                   false);
  Concerns concerns;
  for (const auto& [path, driver] : attributes.values("merge", paths)) {
    if (driver != "union") continue;
    concerns.push_back(
        {ConcernKind::duplicate, path,
         fmt::format("`merge=union` kept both forms of a line in {} that the change and {} each edit", path,
                     picked.context.branch.name)});
  }
  return concerns;
}

}  // namespace backhaul::concerns
