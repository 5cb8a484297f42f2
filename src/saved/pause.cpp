#include "saved/pause.hpp"

#include <fmt/format.h>

#include "git/worktree.hpp"
#include "util/branch_name.hpp"

namespace backhaul::saved {
namespace {

fs::path pauses_of(const git::Repository& repo) {
  return repo.common_dir() / "backhaul/paused";
}

/// Keeps two runs from making or dropping pauses at once.
Descriptor lock_pauses(const git::Repository& repo) {
  fs::create_directories(pauses_of(repo));
  return lock_folder(pauses_of(repo));
}

bool answers_to(const PauseFolder& folder, const std::string& name) {
  if (folder.branch() == name) return true;
  try {
    const Plan plan = load_paused(folder.state()).plan;
    return plan.target.name == name ||
           std::any_of(plan.sources.begin(), plan.sources.end(), [&](const Change& change) {
             return change.reference() == name || change.reference() == "#" + name;
           });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Strings pause(const git::Repository& repo, const policy::File& policy, const Settings& settings,
              const Options& options, const Backport& backport) {
  const Candidate& candidate = backport.candidate.value();
  const PauseFolder folder = pause_folder(repo, backport.plan.branch);
  const Descriptor lock = lock_pauses(repo);
  if (!backport.resumed && fs::exists(folder.state()) && fs::exists(folder.worktree())) {
    return {"this backport was paused already, and its worktree is as you left it"};
  }
  const git::ConflictWorktree worktree(repo, folder.worktree());
  if (backport.resumed && worktree.state(backport.resumed->shown) != backport.resumed->worktree) {
    throw Error(ErrorKind::refused,
                "a later commit conflicts too, but the worktree changed while backhaul worked",
                "It is as you left it. Run the same command again.");
  }
  fs::remove(folder.brief());
  // A run that was killed before it saved its state may have left the index locked.
  if (!fs::exists(folder.state())) worktree.remove();
  fs::create_directories(folder.path);
  const Composition& work = candidate.work;
  repo.run({{"update-ref", folder.ref(),
             repo.objects().write_carrier(work.marked_tree, {work.head}, "conflicts").hex()}});
  worktree.show(work.head, {work.marked_tree, work.conflicts});
  PausedState state{backport.plan, candidate, options, policy, settings};
  if (backport.resumed) state.published = backport.resumed->published;
  save_paused(folder.state(), state);
  return {};
}

PauseFolder pause_folder(const git::Repository& repo, const std::string& branch) {
  return {pauses_of(repo) / branch_as_file_name(branch)};
}

PausedState open_pause(const PauseFolder& folder) {
  if (fs::exists(folder.state()) && fs::exists(folder.worktree() / ".git"))
    return load_paused(folder.state());
  throw Error(ErrorKind::refused,
              fmt::format("the worktree of the paused backport {} is incomplete or gone", folder.branch()),
              fmt::format("Run `backhaul abort {}` and pick it again.", shell_quote(folder.branch())));
}

std::vector<PauseFolder> list_pauses(const git::Repository& repo) {
  std::vector<PauseFolder> folders;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(pauses_of(repo), error)) folders.push_back({entry.path()});
  std::sort(folders.begin(), folders.end(), [](const auto& a, const auto& b) { return a.path < b.path; });
  return folders;
}

PauseFolder choose_pause(const git::Repository& repo, const std::string& name) {
  const auto all = list_pauses(repo);
  std::vector<PauseFolder> matching;
  Strings names;
  for (const auto& folder : all) {
    if (name.empty() && fs::weakly_canonical(folder.worktree()) == repo.top()) return folder;
    if (name.empty() || answers_to(folder, name)) matching.push_back(folder);
    names.push_back(folder.branch());
  }
  if (matching.size() == 1) return matching[0];
  if (all.empty())
    throw Error(ErrorKind::usage, "no backport is paused",
                "`backhaul pick` pauses when it meets a conflict.");
  throw Error(ErrorKind::usage,
              matching.empty() ? fmt::format("no paused backport is called '{}'", name)
                               : "several backports are paused",
              fmt::format("Name one of {}.", join(names, ", ")));
}

void drop_pause(const git::Repository& repo, const PauseFolder& folder) {
  const Descriptor lock = lock_pauses(repo);
  fs::remove(folder.state());
  git::ConflictWorktree(repo, folder.worktree()).remove();
  static_cast<void>(repo.attempt({{"update-ref", "-d", folder.ref()}}));
  fs::remove_all(folder.path);
}

Strings abort_pauses(const git::Repository& repo, const std::string& name, bool all) {
  auto folders = list_pauses(repo);
  if (!all && !(folders.empty() && name.empty())) folders = {choose_pause(repo, name)};
  Strings dropped;
  for (const auto& folder : folders) {
    drop_pause(repo, folder);
    dropped.push_back(folder.branch());
  }
  return dropped;
}

}  // namespace backhaul::saved
