#include "git/shallow.hpp"

#include "util/interrupt.hpp"

namespace backhaul::git {
namespace {

bool has_parents(const Objects& objects, const Commit& commit) {
  return std::all_of(commit.parents.begin(), commit.parents.end(),
                     [&](const Oid& id) { return objects.has(id); });
}

}  // namespace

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

void restore_history(const Repository& repo, const std::set<Oid>& boundary_before) {
  const Objects& objects = repo.objects();
  std::string kept;
  bool restored = false;
  for (const auto& id : repo.shallow_boundary()) {
    const bool needless = !boundary_before.contains(id) && objects.has(id) &&
                          !objects.commit(id).parents.empty() && has_parents(objects, objects.commit(id));
    restored = restored || needless;
    if (!needless) kept += id.hex() + "\n";
  }
  if (restored) write_file(repo.common_dir() / "shallow", kept);
}

ShallowFetch::ShallowFetch(const Repository& repo) : mark_(repo.common_dir() / "backhaul-fetch") {
  if (fs::exists(mark_)) {
    // git outlives a run that was killed on its own, and then needs a moment to finish.
    const fs::path lock = repo.common_dir() / "shallow.lock";
    for (int i = 0; i < 20 && fs::exists(lock); ++i) pause_for(std::chrono::milliseconds(100));
    fs::remove(lock);
  }
  if (repo.is_shallow()) append_file(mark_, "");
}

ShallowFetch::~ShallowFetch() {
  std::error_code ignored;
  fs::remove(mark_, ignored);
}

}  // namespace backhaul::git
