#include "pick/difference.hpp"

#include <algorithm>

#include "pick/edit_lines.hpp"

namespace backhaul::pick {
namespace {

/// What the source's commits do to one file.
struct SourceEdit {
  git::Oids commits;
  /// More than one if other commits changed the file in between, whose edits are no part of this change.
  std::vector<git::FileChange> runs;
};

std::map<std::string, SourceEdit> source_edits(const git::Objects& objects, const git::Oids& commits) {
  std::map<std::string, SourceEdit> edits;
  for (const auto& id : commits) {
    const git::Commit commit = objects.commit(id);
    for (const auto& change : objects.diff(objects.parent_tree(commit), commit.tree)) {
      SourceEdit& edit = edits[change.path];
      edit.commits.push_back(id);
      if (edit.runs.empty() || edit.runs.back().after != change.before) edit.runs.push_back(change);
      edit.runs.back().after = change.after;
    }
  }
  return edits;
}

std::string patch_between(const git::Objects& objects, const std::vector<git::FileChange>& runs,
                          const git::FileChange& made) {
  if (runs.size() == 1 && runs[0].before == made.before && runs[0].after == made.after) return "";
  return describe_difference(runs.empty() ? made.path : runs[0].path, edit_lines(objects, runs), made.path,
                             edit_lines(objects, {made}));
}

/// Of the files that only the backport edits, the one that has got the edit to a file that the target lacks.
std::optional<std::string> other_name(const git::Objects& objects, const SourceEdit& edit,
                                      const std::map<std::string, git::FileChange>& unexplained,
                                      size_t& tries_left) {
  const auto name_of = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  std::optional<std::string> namesake;
  for (const auto& [path, made] : unexplained) {
    if (tries_left == 0) break;
    --tries_left;
    if (patch_between(objects, edit.runs, made).empty()) return path;
    if (!namesake && name_of(path) == name_of(edit.runs[0].path)) namesake = path;
  }
  return namesake;
}

}  // namespace

std::map<std::string, git::FileChange> files_changed_by(const git::Objects& objects,
                                                        const git::Oids& commits) {
  std::map<std::string, git::FileChange> files;
  for (const auto& [path, edit] : source_edits(objects, commits))
    files[path] = {path, edit.runs.front().before, edit.runs.back().after};
  return files;
}

ComparedFiles compare_files(const git::Objects& objects, const Comparison& comparison) {
  const auto edits = source_edits(objects, comparison.sources);
  std::map<std::string, git::FileChange> expected;
  std::map<std::string, git::FileChange> unexplained;
  for (const auto& made : objects.diff(comparison.target, comparison.result))
    (edits.contains(made.path) ? expected : unexplained)[made.path] = made;

  // Past these, a file is still known to differ, or is listed under both of its names.
  size_t room = size_t{2} << 20U;
  size_t tries_left = 200;
  ComparedFiles files;
  const auto add = [&](const SourceEdit& edit, const git::FileChange& made, const std::string& source_path) {
    std::string patch = patch_between(objects, edit.runs, made);
    if (patch.size() > room) patch = "(too much differs to show this file too)\n";
    room -= std::min(room, patch.size());
    files.push_back({made.path, source_path, edit.commits, std::move(patch)});
  };
  for (const auto& [path, edit] : edits) {
    if (const auto made = expected.find(path); made != expected.end()) {
      add(edit, made->second, "");
    } else if (const auto moved = objects.leaf(comparison.target, path)
                                      ? std::nullopt
                                      : other_name(objects, edit, unexplained, tries_left)) {
      add(edit, unexplained.at(*moved), path);
      unexplained.erase(*moved);
    } else {
      add(edit, {path}, "");
    }
  }
  for (const auto& [path, made] : unexplained) add({}, made, "");
  std::ranges::sort(files, {}, &ComparedFile::path);
  return files;
}

}  // namespace backhaul::pick
