#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "git/attributes.hpp"

namespace backhaul::concerns {
namespace {

/// Whether both sides replaced one line of the base, in different ways.
bool both_edit_a_line(const textmerge::MergedFile& file) {
  const auto replacements = [&](const std::string& text) {
    const auto lines = split_lines(text);
    std::map<long, std::string_view> by_line;
    for (const auto& hunk : git::diff_lines(file.base.text, text)) {
      for (long i = 0; i < hunk.before.end - hunk.before.start && hunk.after.start + i < hunk.after.end; ++i)
        by_line.emplace(hunk.before.start + i, lines[hunk.after.start + i]);
    }
    return by_line;
  };
  const auto theirs = replacements(file.source.text);
  return !theirs.empty() && std::ranges::any_of(replacements(file.target.text), [&](const auto& ours) {
    return theirs.contains(ours.first) && theirs.at(ours.first) != ours.second;
  });
}

/// A migration that only the target has, and that has the number of this new one.
std::optional<std::string> rival_migration(const Reviewed& backport, const ReviewedFile& file) {
  static const Pattern numbered(R"(^((?:.*/)?[^/]*migrat[^/]*/(?:.*/)?V?\d+[_-])[^/]*$)");
  const auto found = file.result && !file.target ? numbered.find(file.path) : std::nullopt;
  if (!found) return std::nullopt;
  for (const auto& other : backport.search.differences()) {
    if (!other.before && other.path.starts_with((*found)[1]) && other.path != file.path) return other.path;
  }
  return std::nullopt;
}

}  // namespace

Concerns check_duplicate(const Reviewed& backport) {
  const std::string& branch = backport.context.branch.name;
  Concerns concerns;
  const auto report = [&](const std::string& path, const std::string& what) {
    concerns.push_back({ConcernKind::duplicate, path, path + " " + what});
  };
  Strings edited_by_both;
  for (const auto& file : backport.files) {
    if (const auto other = rival_migration(backport, file))
      report(file.path, fmt::format("has the same number as {}, which only {} has", *other, branch));
    if (!file.was_merged()) continue;
    const auto merged = backport.read(file);
    if (const auto duplicate = textmerge::find_duplicate(*merged)) {
      report(file.path, fmt::format("now has {}, because {} had it already", *duplicate, branch));
    } else if (both_edit_a_line(*merged)) {
      add_once(edited_by_both, file.path);
    }
  }
  for (const auto& resolution : backport.composition.resolutions) std::erase(edited_by_both, resolution.path);
  if (edited_by_both.empty()) return concerns;
  const git::Attributes attributes(backport.context.repo, backport.target_tree, edited_by_both, false);
  for (const auto& [path, driver] : attributes.values("merge", edited_by_both)) {
    if (driver == "union")
      report(path,
             fmt::format(
                 "has two versions of one line: the change and {} each edit it, and `merge=union` keeps both",
                 branch));
  }
  return concerns;
}

}  // namespace backhaul::concerns
