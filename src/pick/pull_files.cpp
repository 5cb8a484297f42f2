#include "pick/pull_files.hpp"

#include "git/line_diff.hpp"

namespace backhaul::pick {
namespace {

std::optional<std::string> patch_between(const std::string& before, const std::string& after) {
  if (before == after || git::is_binary(before) || git::is_binary(after)) return std::nullopt;
  std::string patch = "@@\n";
  const auto add = [&](char sign, const std::map<std::string, long>& lines) {
    for (const auto& [line, count] : lines) {
      for (long i = 0; i < count; ++i) patch.append(1, sign).append(line).append("\n");
    }
  };
  const git::ChangedLines changed = git::changed_lines(before, after);
  add('-', changed.removed);
  add('+', changed.added);
  return patch;
}

}  // namespace

std::vector<PullFile> files_between(const git::Repository& repo, const git::Oid& start,
                                    const git::Oid& head) {
  const git::Objects& objects = repo.objects();
  const git::Oid old_tree = objects.tree_of(start);
  const git::Oid new_tree = objects.tree_of(head);
  objects.prefetch(objects.diff(old_tree, new_tree));
  const Strings fields = split(
      repo.run({{"diff-tree", "-r", "-z", "-M", "--name-status", old_tree.hex(), new_tree.hex()}}), '\0');
  std::vector<PullFile> files;
  for (size_t next = 0; next < fields.size();) {
    const bool renamed = fields[next++].starts_with('R');
    PullFile file;
    if (renamed) file.previous_path = fields.at(next++);
    file.path = fields.at(next++);
    const auto before = objects.leaf(old_tree, renamed ? file.previous_path : file.path);
    const auto after = objects.leaf(new_tree, file.path);
    file.blob = (after ? after : before).value().id.hex();
    file.removed = !after;
    file.patch = patch_between(objects.content(before), objects.content(after));
    files.push_back(std::move(file));
  }
  return files;
}

}  // namespace backhaul::pick
