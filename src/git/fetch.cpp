#include "git/fetch.hpp"

#include <fmt/format.h>

#include "util/interrupt.hpp"

namespace backhaul::git {
namespace {

bool has_parents(const Objects& objects, const Commit& commit) {
  return std::all_of(commit.parents.begin(), commit.parents.end(),
                     [&](const Oid& id) { return objects.has(id); });
}

fs::path mark_of(const Repository& repo) {
  return repo.common_dir() / "backhaul-fetch";
}

fs::path git_lock_of(const Repository& repo) {
  return repo.common_dir() / "shallow.lock";
}

/// The writer may have been killed in the middle of a line.
std::set<Oid> ids_in(const fs::path& file) {
  std::set<Oid> ids;
  for (const auto& line : split(read_file(file), '\n')) {
    if (Oid::is_valid(line)) ids.emplace(line);
  }
  return ids;
}

/// `git fetch --depth` cuts history at that depth even where the clone had more. This takes back each
/// cut made since `before` whose parents are there.
void restore_history(const Repository& repo, const std::set<Oid>& before) {
  const Objects& objects = repo.objects();
  std::set<Oid> boundary = repo.shallow_boundary();
  const auto is_needless = [&](const Oid& id) {
    return !before.contains(id) && objects.has(id) && !objects.commit(id).parents.empty() &&
           has_parents(objects, objects.commit(id));
  };
  if (std::erase_if(boundary, is_needless) > 0)
    write_file(repo.common_dir() / "shallow", shallow_file_text(boundary));
}

void finish_killed_fetch(const Repository& repo) {
  if (!fs::exists(mark_of(repo))) return;
  // git outlives a run that was killed on its own, and then needs a moment to finish.
  const fs::path lock = git_lock_of(repo);
  for (int i = 0; i < 20 && fs::exists(lock); ++i) pause_for(std::chrono::milliseconds(100));
  if (fs::exists(lock)) {
    // If the download arrived, only this file says where its history ends.
    std::set<Oid> boundary = ids_in(lock);
    std::erase_if(boundary, [&](const Oid& id) { return !repo.objects().has(id); });
    boundary.merge(repo.shallow_boundary());
    write_file(repo.common_dir() / "shallow", shallow_file_text(boundary));
    fs::remove(lock);
  }
  restore_history(repo, ids_in(mark_of(repo)));
  fs::remove(mark_of(repo));
}

}  // namespace

std::string shallow_file_text(const std::set<Oid>& ids) {
  std::string text;
  for (const auto& id : ids) text += id.hex() + "\n";
  return text;
}

bool has_generations(const Objects& objects, const std::set<Oid>& boundary, Oid commit, int depth) {
  for (; objects.has(commit); --depth) {
    const Commit found = objects.commit(commit);
    // Missing parents that git has not recorded are the trace of an interrupted fetch.
    if (depth <= 1 || found.parents.empty()) return boundary.contains(commit) || has_parents(objects, found);
    if (!has_parents(objects, found)) return false;
    commit = found.parents[0];
  }
  return false;
}

void recover_from_killed_fetch(const Repository& repo) {
  if (!fs::exists(mark_of(repo))) return;
  const Descriptor lock = lock_folder(repo.common_dir());
  finish_killed_fetch(repo);
}

Fetch::Fetch(const Repository& repo, const Request& request, const std::function<void(const Call&)>& run)
    : repo_(repo), lock_(lock_folder(repo.common_dir())) {
  finish_killed_fetch(repo);
  boundary_ = repo.shallow_boundary();
  // A lock that is there already belongs to someone else's git.
  marked_ = repo.is_shallow() && !fs::exists(git_lock_of(repo));
  if (marked_) append_file(mark_of(repo), shallow_file_text(boundary_));

  // One pack, never loose objects: an interrupted fetch then leaves no commit without its files.
  Call call{.args = {"-c", "fetch.unpackLimit=1", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
                     "--recurse-submodules=no", "--no-auto-gc", "--no-prune", "--refmap=", "--stdin"},
            .input = join(request.wanted, "\n") + "\n"};
  if (repo.is_shallow()) call.args.push_back(fmt::format("--depth={}", request.depth));
  if (request.known)
    append(call.args, {"--negotiation-tip=refs/*", "--negotiation-tip=" + request.known->hex()});
  append(call.args, request.flags);
  // git would compress the copy of each delta's base that it adds to the pack, and there can be thousands.
  call.args.insert(call.args.begin(), {"-c", "core.looseCompression=0"});
  append(call.args, {"--", request.remote});
  running_ = std::async(std::launch::async, run, call);
}

Fetch::~Fetch() {
  try {
    if (running_.valid()) finish();
  } catch (...) {
    // Nobody needed it.
  }
  std::error_code ignored;
  if (marked_ && !fs::exists(git_lock_of(repo_), ignored)) fs::remove(mark_of(repo_), ignored);
}

void Fetch::finish() {
  // git may have cut the history before it failed, or before the run was interrupted.
  running_.wait();
  restore_history(repo_, boundary_);
  running_.get();
}

}  // namespace backhaul::git
