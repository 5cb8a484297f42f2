#include "history/renames.hpp"

#include <fmt/format.h>

namespace backhaul::history {

void FileNames::add_candidate(const git::Commit& commit, bool is_source,
                              const std::vector<git::FileChange>& files) {
  Candidate candidate{.is_source = is_source};
  bool adds = false;
  bool deletes = false;
  for (const auto& file : files) {
    adds = adds || !file.before;
    deletes = deletes || !file.after;
    if (!file.before || !file.after) candidate.paths.push_back(hash_of(file.path));
  }
  if (!adds || !deletes) return;
  candidate.commit_and_parent = fmt::format("{} {}\n", commit.id.hex(), commit.parents[0].hex());
  candidates_.push_back(std::move(candidate));
}

void FileNames::follow(const std::set<std::string>& paths) {
  std::set<Hash> wanted;
  const auto is_wanted = [&](const Candidate& candidate) {
    return std::any_of(candidate.paths.begin(), candidate.paths.end(),
                       [&](Hash path) { return wanted.contains(path); });
  };
  do {
    for (const auto& path : paths) {
      const std::string name = name_of(path);
      wanted.insert(hash_of(name));
      for (const auto& other : paths_of(name)) wanted.insert(hash_of(other));
    }
  } while (examine(is_wanted));
}

void FileNames::follow_all() {
  examine([](const Candidate&) { return true; });
}

bool FileNames::examine(const std::function<bool(const Candidate&)>& is_wanted) {
  for (const bool is_source : {true, false}) {
    // Finding renames reads files, so git is kept from mapping all of a large pack.
    git::Call call{.args = {"-c", "core.packedGitWindowSize=4m", "-c", "core.packedGitLimit=64m", "-c",
                            "core.deltaBaseCacheLimit=32m", "diff-tree", "--stdin", "-r", "-z",
                            "--no-commit-id", "--name-status", "--diff-filter=R", "-l1000", "-M"}};
    for (const auto& candidate : candidates_) {
      if (candidate.is_source == is_source && is_wanted(candidate)) call.input += candidate.commit_and_parent;
    }
    if (call.input.empty()) continue;
    Exit exit = comparison_.repo.attempt(call);
    if (!exit.ok()) {
      call.args.back() = "-M100%";  // Exact renames need no blob.
      exit.out = comparison_.repo.run(call);
    }
    const auto placed = [&](const std::string& path) {
      return is_source ? comparison_.place_of(path).value_or(path) : path;
    };
    const Strings fields = split(exit.out, '\0');
    for (size_t i = 0; i + 2 < fields.size(); i += 3)
      add_rename(placed(fields[i + 1]), placed(fields[i + 2]));
  }
  return std::erase_if(candidates_, is_wanted) > 0;
}

void FileNames::add_rename(const std::string& from, const std::string& to) {
  const std::string name = name_of(from);
  const std::string other_name = name_of(to);
  if (name == other_name) return;
  Strings moved = paths_of(other_name);
  moved.push_back(other_name);
  paths_.erase(other_name);
  for (const auto& path : moved) names_[path] = name;
  append(paths_[name], moved);
}

std::string FileNames::name_of(const std::string& path) const {
  const auto found = names_.find(path);
  return found == names_.end() ? path : found->second;
}

Strings FileNames::paths_of(const std::string& name) const {
  const auto found = paths_.find(name);
  return found == paths_.end() ? Strings() : found->second;
}

void FileNames::apply(LogEntry& entry) const {
  auto& edits = entry.edits;
  for (auto& edit : edits) {
    std::string name = name_of(edit.path);
    if (name == edit.name) continue;
    // The name is a part of each line's key.
    edit.name = std::move(name);
    edit.lines.clear();
    edit.is_read = false;
  }
  std::stable_sort(edits.begin(), edits.end(),
                   [](const FileEdit& left, const FileEdit& right) { return left.name < right.name; });
  for (size_t start = 0, end = 0; start < edits.size(); start = end) {
    while (end < edits.size() && edits[end].name == edits[start].name) ++end;
    if (end - start != 2) continue;
    FileEdit& added = edits[edits[start].after ? start : start + 1];
    FileEdit& deleted = edits[edits[start].after ? start + 1 : start];
    if (added.before || deleted.after) continue;
    added = {.path = added.path,
             .name = added.name,
             .before = deleted.before,
             .after = added.after,
             .is_rename = added.after == deleted.before};
    deleted.before.reset();
  }
  std::erase_if(edits, [](const FileEdit& edit) { return !edit.before && !edit.after; });
}

}  // namespace backhaul::history
