#include "pick/difference.hpp"

#include <fmt/format.h>

#include "git/line_diff.hpp"

namespace backhaul::pick {
namespace {

/// What a change does to a file, as the `-` and `+` lines of a diff and a word on anything else.
Strings edit_lines(const git::Objects& objects, const git::FileChange& change) {
  if (change.before == change.after) return {};
  Strings edits;
  if (!change.before) edits.emplace_back("(adds the file)");
  if (!change.after) return {"(deletes the file)"};
  if (change.after->mode != change.before.value_or(git::Entry()).mode)
    edits.push_back(fmt::format("(sets the mode to {:o})", change.after->mode));
  const std::string before = objects.content(change.before);
  const std::string after = objects.content(change.after);
  if (!change.after->is_blob() || git::is_binary(before) || git::is_binary(after)) {
    edits.push_back(fmt::format("(sets the content to {})", change.after->id.brief()));
    return edits;
  }
  const auto old_lines = split_lines(before);
  const auto new_lines = split_lines(after);
  for (const auto& hunk : git::diff_lines(before, after)) {
    for (long i = hunk.before.start; i < hunk.before.end; ++i)
      edits.push_back("-" + std::string(first_line(old_lines[i])));
    for (long i = hunk.after.start; i < hunk.after.end; ++i)
      edits.push_back("+" + std::string(first_line(new_lines[i])));
  }
  return edits;
}

std::string one_per_line(const Strings& lines) {
  return lines.empty() ? "" : join(lines, "\n") + "\n";
}

}  // namespace

std::map<std::string, git::FileChange> files_changed_by(const git::Objects& objects,
                                                        const git::Oids& commits) {
  std::map<std::string, git::FileChange> files;
  for (const auto& id : commits) {
    const git::Commit commit = objects.commit(id);
    for (const auto& change : objects.diff(objects.parent_tree(commit), commit.tree))
      files.try_emplace(change.path, change).first->second.after = change.after;
  }
  return files;
}

std::string describe_difference(const git::Objects& objects, const Comparison& comparison,
                                const Strings& paths) {
  auto source_files = files_changed_by(objects, comparison.sources);
  std::string text;
  for (const auto& path : paths) {
    const Strings source = edit_lines(objects, source_files[path]);
    const Strings backport = edit_lines(
        objects, {path, objects.leaf(comparison.target, path), objects.leaf(comparison.result, path)});
    Strings only_source;
    Strings only_backport;
    for (const auto& hunk : git::diff_lines(one_per_line(source), one_per_line(backport))) {
      only_source.insert(only_source.end(), source.begin() + hunk.before.start,
                         source.begin() + hunk.before.end);
      only_backport.insert(only_backport.end(), backport.begin() + hunk.after.start,
                           backport.begin() + hunk.after.end);
    }
    if (!only_source.empty())
      text += fmt::format("@@ {}: only in the source's change @@\n{}", path, one_per_line(only_source));
    if (!only_backport.empty())
      text += fmt::format("@@ {}: only in this backport @@\n{}", path, one_per_line(only_backport));
  }
  return text;
}

}  // namespace backhaul::pick
