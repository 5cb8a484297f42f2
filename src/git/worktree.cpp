#include "git/worktree.hpp"

#include <fmt/format.h>

#include "git/work_folder.hpp"

namespace backhaul::git {

Call ConflictWorktree::here(const Strings& args) const {
  Call call{.args = {"-c", "core.sparseCheckout=false", "-c", "core.ignoreStat=false", "-c",
                     "submodule.recurse=false"},
            .env = {{"GIT_DIR", path_ / ".git"}},
            .work_tree = path_,
            .may_prompt = true};
  append(call.args, args);
  return call;
}

/// It needs neither the worktree's own index nor its link to the clone.
Call ConflictWorktree::on_index(const fs::path& index, const Strings& args) const {
  Call call = here(args);
  call.env = {{"GIT_DIR", repo_.common_dir()}, {"GIT_INDEX_FILE", index}};
  return call;
}

Call ConflictWorktree::in_submodule(const std::string& path, const Strings& args) const {
  return {.args = args, .env = {{"GIT_DIR", path_ / path / ".git"}}, .work_tree = path_ / path};
}

void ConflictWorktree::show(const Oid& head, const Merge& merge) const {
  if (!fs::exists(path_ / ".git")) {
    remove();
    repo_.run({{"worktree", "add", "--quiet", "--detach", "--no-checkout", path_, head.hex()}});
    // A worktree inherits a sparse checkout, which could hide the very files that conflict.
    fs::remove(std::string(trim(
        repo_.run(here({"rev-parse", "--path-format=absolute", "--git-path", "info/sparse-checkout"})))));
  }
  repo_.run(here({"update-ref", "--no-deref", "HEAD", head.hex()}));
  repo_.run(here({"read-tree", "--reset", "-u", merge.tree.hex()}));
  Call stage = here({"update-index", "-z", "--index-info"});
  for (const auto& conflict : merge.conflicts) {
    stage.input += fmt::format("0 {}\t{}", Oid().hex(), conflict.path) + '\0';
    int number = 0;
    for (const auto& side : {conflict.base, conflict.target, conflict.source}) {
      ++number;
      if (side)
        stage.input +=
            fmt::format("{:o} {} {}\t{}", side->mode, side->id.hex(), number, conflict.path) + '\0';
    }
  }
  repo_.run(stage);
}

Strings ConflictWorktree::unmerged() const {
  Strings paths;
  for (const auto& line : split(repo_.run(here({"ls-files", "-z", "--unmerged"})), '\0'))
    add_once(paths, line.substr(line.find('\t') + 1));
  return paths;
}

Strings ConflictWorktree::untracked() const {
  // Merge tools and editors leave these behind.
  return split(repo_.run(here({"ls-files", "-z", "--others", "--exclude-standard", "-x", "*.orig", "-x", "*~",
                               "-x", ".*.sw?"})),
               '\0');
}

Oid ConflictWorktree::snapshot(const Oid& shown, const Strings& new_files) const {
  const Scratch scratch;
  const fs::path index = scratch.path() / "index";
  fs::copy_file(
      std::string(trim(repo_.run(here({"rev-parse", "--path-format=absolute", "--git-path", "index"})))),
      index);
  // git trusts a file's times only if the index is newer, and a copy would look newer than it is.
  fs::last_write_time(index, fs::last_write_time(path_ / ".git"));
  Call on_copy = here({});
  on_copy.env["GIT_INDEX_FILE"] = index;
  // git does not look at a file that is marked as unchanged, as all are with `core.ignoreStat`.
  std::map<std::string, std::string> marked;
  for (const auto& line : split(repo_.run(here({"ls-files", "-z", "-v"})), '\0')) {
    const std::string path = line.substr(2);
    if (line[0] == 'h' || line[0] == 's') marked["--no-assume-unchanged"] += path + '\0';
    if ((line[0] == 'S' || line[0] == 's') && fs::exists(path_ / path))
      marked["--no-skip-worktree"] += path + '\0';
  }
  for (const auto& [flag, paths] : marked) {
    Call unmark = on_copy;
    append(unmark.args, {"update-index", flag, "-z", "--stdin"});
    unmark.input = paths;
    repo_.run(unmark);
  }
  // git cannot stage a submodule that is unmerged and not checked out, so that counts as it was shown.
  Call choose = on_copy;
  append(choose.args, {"update-index", "-z", "--index-info"});
  for (const auto& path : unmerged()) {
    const auto entry = repo_.objects().leaf(shown, path);
    if (entry && !entry->is_blob())
      choose.input += fmt::format("{:o} {} 0\t{}", entry->mode, entry->id.hex(), path) + '\0';
  }
  if (!choose.input.empty()) repo_.run(choose);
  Strings paths = edited_files(repo_, on_copy);
  append(paths, new_files);
  return stage_files(repo_, on_copy, paths);
}

Oid ConflictWorktree::all_files(const Oid& shown) const {
  if (!fs::exists(path_)) return shown;
  if (const auto registered = registration(); registered && fs::exists(*registered / "index")) {
    const Exit linked = repo_.attempt(here({"rev-parse", "--absolute-git-dir"}));
    if (linked.ok() && fs::equivalent(trim(linked.out), *registered) &&
        repo_.attempt(here({"ls-files"})).ok())
      return snapshot(shown, untracked());
  }
  const Scratch scratch;
  const fs::path index = scratch.path() / "index";
  repo_.run(on_index(index, {"read-tree", shown.hex()}));
  repo_.run(on_index(index, {"add", "--all"}));
  return Oid(trim(repo_.run(on_index(index, {"write-tree"}))));
}

Strings ConflictWorktree::ignored(const Oid& files) const {
  if (!fs::exists(path_)) return {};
  const Scratch scratch;
  const fs::path index = scratch.path() / "index";
  repo_.run(on_index(index, {"read-tree", files.hex()}));
  return split(
      repo_.run(on_index(index, {"ls-files", "-z", "--others", "--directory", "--no-empty-directory"})),
      '\0');
}

Strings ConflictWorktree::submodules_with_work(const Oid& files) const {
  Strings paths;
  for (const auto& line :
       split(repo_.run({{"ls-tree", "-r", "-d", "-z", "--full-tree", files.hex()}}), '\0')) {
    const std::string path = line.substr(line.find('\t') + 1);
    if (!line.starts_with("160000") || !fs::is_directory(path_ / path) || fs::is_empty(path_ / path))
      continue;
    const auto lists_any = [&](const Strings& args) {
      const Exit exit = repo_.attempt(in_submodule(path, args));
      return !exit.ok() || !exit.out.empty();
    };
    if (lists_any({"status", "--porcelain", "--untracked-files=normal", "--ignored"}) ||
        lists_any({"rev-list", "-1", "--all", "--reflog", "--not", "--remotes", "--tags"}))
      paths.push_back(path);
  }
  return paths;
}

void ConflictWorktree::move_out(const Strings& paths, const fs::path& folder) const {
  for (std::string path : paths) {
    if (path.ends_with('/')) path.pop_back();
    const fs::path link = folder / path / ".git";
    const Exit found = fs::is_regular_file(path_ / path / ".git") && !fs::is_symlink(path_ / path)
                           ? repo_.attempt(in_submodule(path, {"rev-parse", "--absolute-git-dir"}))
                           : Exit{};
    fs::create_directories((folder / path).parent_path());
    fs::rename(path_ / path, folder / path);
    // git keeps a submodule's repository with the worktree's registration, which is about to go.
    const auto registered = registration();
    const std::string repository(trim(found.out));
    if (!registered || !repository.starts_with(fs::canonical(*registered).string() + "/")) continue;
    fs::remove(link);
    fs::rename(repository, link);
    static_cast<void>(repo_.attempt({{"config", "--file", link / "config", "--unset", "core.worktree"}}));
  }
}

Oids ConflictWorktree::visited_commits() const {
  Oids commits;
  const auto registered = registration();
  if (!registered) return commits;
  for (const char* which : {"--no-walk", "--walk-reflogs"}) {
    const Call list{.args = {"rev-list", which, "HEAD", "--"}, .env = {{"GIT_DIR", *registered}}};
    for (const auto& line : split(repo_.attempt(list).out, '\n')) add_once(commits, Oid(line));
  }
  return commits;
}

WorktreeState ConflictWorktree::state(const Oid& shown) const {
  return {Oid(trim(repo_.run(here({"rev-parse", "HEAD"})))), snapshot(shown), untracked()};
}

bool ConflictWorktree::is_linked() const {
  return repo_.attempt(here({"rev-parse", "--git-dir"})).ok();
}

bool ConflictWorktree::remember() const {
  return !contains(repo_.attempt(here({"rerere"})).err, "using previous resolution");
}

std::optional<fs::path> ConflictWorktree::registration() const {
  std::error_code error;
  for (const auto& registered : fs::directory_iterator(repo_.common_dir() / "worktrees", error)) {
    const fs::path link = registered.path() / "gitdir";
    if (!fs::exists(link)) continue;
    const fs::path target = fs::weakly_canonical(registered.path() / trim(read_file(link)));
    // Compared from the git folder down, since the clone may have been moved.
    if (target.string().ends_with("/" + (path_ / ".git").lexically_relative(repo_.common_dir()).string()))
      return registered.path();
  }
  return std::nullopt;
}

void ConflictWorktree::remove() const {
  fs::remove_all(path_);
  // `git worktree prune` would also drop the user's own worktrees that are out of reach just now.
  while (const auto registered = registration()) fs::remove_all(*registered);
  std::error_code error;
  fs::remove(repo_.common_dir() / "worktrees", error);
}

}  // namespace backhaul::git
