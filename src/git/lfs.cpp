#include "git/lfs.hpp"

#include "git/range.hpp"
#include "util/pattern.hpp"

namespace backhaul::git {
namespace {

fs::path lfs_store(const Repository& repo) {
  return repo.common_dir() / repo.config_value("lfs.storage").value_or("lfs") / "objects";
}

fs::path lfs_file(const Repository& repo, const std::string& hash) {
  return lfs_store(repo) / hash.substr(0, 2) / hash.substr(2, 2) / hash;
}

/// The hashes of the stored objects that the new side of `changes` points to.
std::set<std::string> stored_objects(const Repository& repo, const std::vector<FileChange>& changes) {
  static const Pattern pointer(R"(\Aversion https://git-lfs\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\n)");
  repo.objects().prefetch(changes);
  std::set<std::string> hashes;
  for (const auto& change : changes) {
    const std::string content = repo.objects().content(change.after);
    const auto found = pointer.find(content);
    if (found && fs::exists(lfs_file(repo, std::string((*found)[1])))) hashes.emplace((*found)[1]);
  }
  return hashes;
}

}  // namespace

Strings lfs_settings(const Repository& repo) {
  if (repo.config().contains("filter.lfs.process") || repo.config().contains("filter.lfs.smudge") ||
      !find_program("git-lfs", repo.environment()))
    return {};
  return {"-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true"};
}

void export_lfs_objects(const Repository& repo, const Oid& tree, const fs::path& folder) {
  if (!fs::exists(lfs_store(repo))) return;
  for (const auto& hash : stored_objects(repo, repo.objects().diff(Objects::empty_tree(), tree))) {
    fs::create_directories(folder);
    fs::copy_file(lfs_file(repo, hash), folder / hash, fs::copy_options::skip_existing);
  }
}

void import_lfs_objects(const Repository& repo, const fs::path& folder) {
  static const Pattern hash("^[0-9a-f]{64}$");
  if (!fs::is_directory(folder)) return;
  if (!find_program("git-lfs", repo.environment())) {
    throw Error(ErrorKind::system, "it has files in Git LFS, and git-lfs is not installed",
                "Install git-lfs.");
  }
  for (const auto& file : fs::directory_iterator(folder)) {
    const std::string name = file.path().filename();
    if (!hash.matches(name) || !fs::is_regular_file(file.symlink_status()) ||
        fs::exists(lfs_file(repo, name)))
      continue;
    repo.run({{"lfs", "clean"}, read_file(file.path(), file.file_size())});
  }
}

void upload_lfs_objects(const Repository& repo, const std::string& remote, const Oid& base, const Oid& head) {
  if (!fs::exists(lfs_store(repo))) return;
  const Objects& objects = repo.objects();
  std::set<std::string> hashes;
  for (const auto& id : commits_between(repo, head, {base})) {
    const Commit commit = objects.commit(id);
    hashes.merge(stored_objects(repo, objects.diff(objects.parent_tree(commit), commit.tree)));
  }
  // git-lfs before 3.4 takes them only as arguments, of which there can be only so many.
  while (!hashes.empty()) {
    Call push{.args = {"lfs", "push", "--object-id", remote}, .may_prompt = true};
    while (!hashes.empty() && push.args.size() < 1000)
      push.args.push_back(hashes.extract(hashes.begin()).value());
    repo.run(push);
  }
}

}  // namespace backhaul::git
