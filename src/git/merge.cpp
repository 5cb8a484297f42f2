#include "git/merge.hpp"

#include <fmt/format.h>

#include "git/attributes.hpp"
#include "git/line_diff.hpp"
#include "util/pattern.hpp"

namespace backhaul::git {
namespace {

/// `git merge-tree -z` prints the tree, the index entries of conflicted paths, an empty field, and then
/// for each message: a count of paths, the paths, a stable type and the text.
Merge parse_merge(std::string_view output) {
  const auto next = [&] {
    const std::string_view field = output.substr(0, output.find('\0'));
    output.remove_prefix(std::min(field.size() + 1, output.size()));
    return field;
  };
  Merge merge{Oid(next())};
  std::map<std::string, Conflict> conflicts;
  for (std::string_view field = next(); !field.empty(); field = next()) {
    const size_t tab = field.find('\t');
    const Strings parts = split(field.substr(0, tab), ' ');
    const Entry entry{static_cast<uint32_t>(std::stoul(parts.at(0), nullptr, 8)), Oid(parts.at(1))};
    Conflict& conflict = conflicts[std::string(field.substr(tab + 1))];
    (parts.at(2) == "1" ? conflict.base : parts[2] == "2" ? conflict.target : conflict.source) = entry;
  }
  static const Pattern type_name(R"(^CONFLICT ?\((.*)\))");
  while (const auto count = parse_number(next())) {
    Strings paths;
    for (long i = 0; i < *count; ++i) paths.emplace_back(next());
    const auto type = type_name.find(next());
    next();
    if (!type || paths.empty()) continue;
    std::string kind((*type)[1]);
    if (kind == "contents") kind = "content";
    if (kind == "directory rename suggested") kind = "file location";
    // A few conflicts, such as a folder that was split, leave no index entry.
    if (std::none_of(paths.begin(), paths.end(),
                     [&](const auto& path) { return conflicts.contains(path); })) {
      conflicts[paths[0]];
    }
    for (const auto& path : paths) {
      const auto found = conflicts.find(path);
      if (found != conflicts.end() && found->second.kind == ConflictKind::content)
        found->second.kind = conflict_kind_name.parse(kind).value_or(ConflictKind::unknown);
    }
  }
  for (auto& [path, conflict] : conflicts) {
    conflict.path = path;
    if (conflict.kind == ConflictKind::content && !conflict.base) conflict.kind = ConflictKind::add_add;
    merge.conflicts.push_back(std::move(conflict));
  }
  return merge;
}

/// git labels the sides of a conflict with the ids of the carrier commits, which mean nothing to a reader.
void relabel_markers(Objects& objects, Merge& merge, const std::map<Oid, std::string>& labels) {
  Edits edits;
  for (const auto& conflict : merge.conflicts) {
    const auto entry = objects.leaf(merge.tree, conflict.path);
    if (!entry || !entry->is_file() || !conflict.target || !conflict.source) continue;
    std::string text = objects.blob(entry->id);
    for (const auto& [id, label] : labels) text = replace_all(text, id.hex(), label);
    edits[conflict.path] = Entry{entry->mode, objects.write_blob(text)};
  }
  merge.tree = objects.edit_tree(merge.tree, edits);
}

bool is_lfs_pointer(const Objects& objects, const std::optional<Entry>& entry) {
  return objects.content(entry).starts_with("version https://git-lfs.github.com/spec/");
}

/// A union merge never conflicts: where the sides overlap it keeps both, so lines can come out twice.
bool repeats_lines(const Objects& objects, const Conflict& file, const std::optional<Entry>& merged) {
  const std::string target = objects.content(file.target);
  const std::string result = objects.content(merged);
  auto meant = changed_lines(objects.content(file.base), objects.content(file.source));
  auto made = changed_lines(target, result).net();
  if (made.empty()) return false;
  for (const auto& [line, count] : made) {
    if (count > meant.added[line]) return true;
  }
  const auto in_target = changed_lines("", target).added;
  const auto net = meant.net();
  return std::any_of(net.begin(), net.end(), [&](const auto& item) {
    const auto found = in_target.find(item.first);
    const bool removed_everywhere =
        item.second < 0 && found != in_target.end() && found->second <= -item.second;
    return removed_everywhere && !trim(item.first).empty() && !made.contains(item.first);
  });
}

/// Finds the files that git merged without complaint although the result is wrong.
void audit_merge(const Objects& objects, const Attributes& attributes, const std::vector<Conflict>& files,
                 Merge& merge) {
  Strings paths;
  for (const auto& file : files) paths.push_back(file.path);
  auto drivers = attributes.values("merge", paths);
  auto filters = attributes.values("filter", paths);
  const bool rules_change = has(paths, ".gitattributes");
  std::map<std::string, size_t> conflicting;
  for (size_t i = 0; i < merge.conflicts.size(); ++i) conflicting.emplace(merge.conflicts[i].path, i);
  for (Conflict file : files) {
    if (!file.source || !file.source->is_file() || file.source == file.target) continue;
    const bool pointer = is_lfs_pointer(objects, file.source);
    if (const auto known = conflicting.find(file.path); known != conflicting.end()) {
      if (file.target && pointer != is_lfs_pointer(objects, file.target))
        merge.conflicts[known->second].kind = ConflictKind::lfs;
      continue;
    }
    if (!file.target && !rules_change && pointer != (filters[file.path] == "lfs") &&
        !objects.content(file.source).empty()) {
      file.kind = ConflictKind::lfs;
    } else if (drivers[file.path] == "union" && file.target && file.target != file.base &&
               repeats_lines(objects, file, objects.leaf(merge.tree, file.path))) {
      file.kind = ConflictKind::merge_driver;
    }
    if (file.kind != ConflictKind::content) merge.conflicts.push_back(std::move(file));
  }
}

}  // namespace

Oids blobs_to_merge(const Objects& objects, const Sides& sides) {
  Oids blobs;
  Strings paths;
  const auto add = [&](const std::optional<Entry>& entry) {
    if (entry && entry->is_blob()) blobs.push_back(entry->id);
  };
  for (const auto& change : objects.diff(sides.base, sides.source)) {
    paths.push_back(change.path);
    for (const auto& side : {change.before, objects.leaf(sides.target, change.path), change.after}) add(side);
  }
  for (const auto& file : attribute_files(objects, sides.target, paths)) add(file.second);
  return blobs;
}

Merge merge_trees(const Repository& repo, const Sides& sides, DirectoryRenames renames) {
  if (sides.base == sides.source) return {sides.target};
  Objects& objects = repo.objects();
  std::vector<Conflict> files;
  Strings paths;
  bool maybe_renamed = false;
  for (const auto& change : objects.diff(sides.base, sides.source)) {
    const auto ours = objects.leaf(sides.target, change.path);
    files.push_back({change.path, {}, change.before, ours, change.after});
    paths.push_back(change.path);
    maybe_renamed = maybe_renamed || (change.before && !ours);
  }
  if (repo.promisor()) objects.prefetch(blobs_to_merge(objects, sides));
  const Attributes attributes(repo, sides.target, paths, maybe_renamed);

  // git 2.39 has no --merge-base, so the three trees get a history of their own.
  const Oid base = objects.write_carrier(sides.base, {}, "base");
  const Oid target = objects.write_carrier(sides.target, {base}, "target");
  const Oid source = objects.write_carrier(sides.source, {base}, "source");
  Strings args{"-c",        "merge.renameLimit=20000", "merge-tree", "--write-tree", "-z", target.hex(),
               source.hex()};
  if (renames == DirectoryRenames::follow) args.insert(args.begin(), {"-c", "merge.directoryRenames=true"});
  const Exit exit = repo.attempt(attributes.around({.args = args, .may_prompt = true}));
  if (exit.code > 1 || exit.out.empty()) {
    throw Error(ErrorKind::git, fmt::format("git merge-tree failed (exit {}): {}", exit.code, trim(exit.err)),
                "backhaul needs git 2.39 or later, and the files that the change touches.");
  }
  Merge merge = parse_merge(exit.out);
  if (exit.code == 1 && merge.conflicts.empty())
    merge.conflicts.push_back({paths.at(0), ConflictKind::unknown});
  relabel_markers(objects, merge, {{target, "target"}, {source, "source"}});
  audit_merge(objects, attributes, files, merge);
  return merge;
}

bool has_markers(const std::vector<Conflict>& conflicts) {
  return std::any_of(conflicts.begin(), conflicts.end(), [](const Conflict& conflict) {
    return conflict.kind == ConflictKind::content || conflict.kind == ConflictKind::add_add;
  });
}

}  // namespace backhaul::git
