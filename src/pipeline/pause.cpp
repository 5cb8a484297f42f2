#include "pipeline/pause.hpp"

#include <fmt/format.h>

#include "git/worktree.hpp"
#include "pipeline/compose_stage.hpp"
#include "pipeline/naming.hpp"
#include "pipeline/paused_state.hpp"
#include "pipeline/run.hpp"
#include "steps/resolver.hpp"

namespace backhaul::pipeline {
namespace {

/// The folder of one paused backport, named after its branch.
struct PauseFolder {
  fs::path path;

  [[nodiscard]] fs::path worktree() const { return path / "worktree"; }
  [[nodiscard]] fs::path state() const { return path / "state"; }
  /// A branch's name cannot hold `~`, so that stands for `/`.
  [[nodiscard]] std::string branch() const { return replace_all(path.filename().string(), "~", "/"); }
  /// Keeps the tree with the markers from `git gc`.
  [[nodiscard]] std::string ref() const { return "refs/backhaul/paused/" + branch(); }
};

fs::path pauses_of(const git::Repository& repo) {
  return repo.common_dir() / "backhaul/paused";
}

std::vector<PauseFolder> list_pauses(const git::Repository& repo) {
  std::vector<PauseFolder> pauses;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(pauses_of(repo), error)) pauses.push_back({entry.path()});
  std::sort(pauses.begin(), pauses.end(), [](const auto& a, const auto& b) { return a.path < b.path; });
  return pauses;
}

/// Whether `name` is its branch, its target or one of its pull requests.
bool answers_to(const PauseFolder& pause, const std::string& name) {
  if (pause.branch() == name) return true;
  try {
    const Result result = load_paused(pause.state()).job.result;
    return result.target == name ||
           std::any_of(result.sources.begin(), result.sources.end(), [&](const Change& change) {
             return change.reference() == name || change.reference() == "#" + name;
           });
  } catch (const Error&) {
    return false;
  }
}

PauseFolder choose_pause(const git::Repository& repo, const std::string& name) {
  const auto all = list_pauses(repo);
  std::vector<PauseFolder> matching;
  Strings names;
  for (const auto& pause : all) {
    if (name.empty() && fs::weakly_canonical(pause.worktree()) == repo.top()) return pause;
    if (name.empty() || answers_to(pause, name)) matching.push_back(pause);
    names.push_back(pause.branch());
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

void drop_pause(const git::Repository& repo, const PauseFolder& pause) {
  fs::remove(pause.state());
  git::ConflictWorktree(repo, pause.worktree()).remove();
  static_cast<void>(repo.attempt({{"update-ref", "-d", pause.ref()}}));
  fs::remove_all(pause.path);
}

/// The tree that the person made, unless they are not done.
git::Oid settled_tree(const git::Repository& repo, const PauseFolder& pause, const pick::Composition& work) {
  const git::Objects& objects = repo.objects();
  const auto refuse = [&](const std::string& what, const Strings& paths, const std::string& remedy) {
    if (paths.empty()) return;
    throw Error(
        ErrorKind::refused, fmt::format("{}: {}", what, summarise(paths, 20)),
        fmt::format("In {}, {}, then run `backhaul continue` again.", pause.worktree().string(), remedy));
  };
  const git::ConflictWorktree worktree(repo, pause.worktree());
  git::Oid tree = worktree.snapshot();
  const Strings unmerged = worktree.unmerged();
  Strings marked;
  Strings undecided;
  for (const auto& conflict : work.conflicts) {
    const auto entry = objects.leaf(tree, conflict.path);
    if (steps::still_marked(objects, conflict, entry)) marked.push_back(conflict.path);
    if (has(unmerged, conflict.path) && entry == objects.leaf(work.marked_tree, conflict.path))
      undecided.push_back(conflict.path);
  }
  for (const auto& change : objects.diff(work.marked_tree, tree)) {
    if (git::has_conflict_markers(objects.content(change.after), objects.content(change.before)))
      add_once(marked, change.path);
  }
  refuse("conflict markers remain", marked, "settle them");
  refuse("still undecided", undecided, "keep each with `git add` or drop it with `git rm`");
  refuse("new files would be lost", worktree.untracked(), "`git add` or delete them");
  if (tree == objects.tree_of(work.head)) {
    throw Error(
        ErrorKind::refused, fmt::format("the worktree holds nothing of {}", work.remaining.at(0).brief()),
        fmt::format("Bring the change back in {}, or leave the commit out with `backhaul continue --skip`.",
                    pause.worktree().string()));
  }
  worktree.remember();
  return tree;
}

/// The settings of `continue`, with what the paused run was given as their defaults.
Settings resumed_settings(Settings settings, const PausedState& state, const git::Repository& found) {
  settings.local = settings.local || state.local;
  if (settings.remote.empty()) settings.remote = state.remote;
  if (settings.repository.empty()) settings.repository = state.repository;
  // The worktree that the user may be standing in is about to go.
  if (found.top().string().starts_with(fs::canonical(pauses_of(found)).string())) {
    settings.directory =
        found.common_dir().filename() == ".git" ? found.common_dir().parent_path() : found.common_dir();
    settings.environment = git::without_repository(settings.environment);
  }
  return settings;
}

}  // namespace

void pause_job(Session& session, const Options& options, Job& job) {
  const PauseFolder pause{pauses_of(session.repo()) / replace_all(job.result.branch, "/", "~")};
  job.result.worktree = pause.worktree();
  if (!job.by_person && fs::exists(pause.state()) && fs::exists(pause.worktree())) {
    job.result.warnings.emplace_back("this backport was paused already, and its worktree is as you left it");
    return;
  }
  const git::ConflictWorktree worktree(session.repo(), pause.worktree());
  // A run that was killed before it saved its state may have left the index locked.
  if (!fs::exists(pause.state())) worktree.remove();
  fs::create_directories(pause.path);
  const git::Oid keeper = session.objects().write_carrier(job.work.marked_tree, {job.work.head}, "conflicts");
  session.repo().run({{"update-ref", pause.ref(), keeper.hex()}});
  worktree.show(job.work.head, {job.work.marked_tree, job.work.conflicts});
  const Settings& settings = session.settings();
  PausedState state{
      job, options, session.policy_text(), settings.local, settings.remote, settings.repository};
  std::erase_if(state.job.result.warnings,
                [](const auto& warning) { return warning.starts_with("the search for prerequisites"); });
  save_paused(pause.state(), state);
}

Results run_continue(const Settings& settings, Progress& progress, const Resumption& resumption) {
  const git::Repository found(settings.directory, settings.environment, progress);
  const PauseFolder pause = choose_pause(found, resumption.name);
  if (!fs::exists(pause.state()) || !fs::exists(pause.worktree() / ".git")) {
    throw Error(ErrorKind::refused,
                fmt::format("the pause of {} was interrupted, or its worktree is gone", pause.branch()),
                fmt::format("Run `backhaul abort {}` and pick it again.", shell_quote(pause.branch())));
  }
  PausedState state = load_paused(pause.state());
  Session session(resumed_settings(settings, state, found), progress);
  session.pin_policy(state.policy);
  Options& options = state.options;
  options.pause = Pause::always;
  options.prerequisites = Prerequisites::ignore;
  options.dry_run = resumption.dry_run;
  options.allow_api_removal = options.allow_api_removal || resumption.allow_api_removal;

  Jobs jobs{state.job};
  Job& job = jobs[0];
  job.by_person = true;
  if (resumption.no_steps && !options.no_steps && !job.regenerated.empty()) {
    job.result.warnings.emplace_back("the generators did not run, so generated files are still the target's");
  }
  options.no_steps = options.no_steps || resumption.no_steps;
  session.origin().fetch(commits_of(job.result.sources), 2);
  const git::Oid settled = resumption.skip ? session.objects().tree_of(job.work.head)
                                           : settled_tree(session.repo(), pause, job.work);
  if (resumption.skip) {
    job.result.warnings.push_back(
        fmt::format("{} was left out with `continue --skip`", job.work.remaining.at(0).brief()));
  }
  git::Edits edits;
  for (const auto& change : session.objects().diff(job.work.marked_tree, settled))
    edits[change.path] = change.after;
  for (auto& source : job.result.sources) {
    if (source.pr && !session.settings().local) source.pull = github::get_pull(session.github(), *source.pr);
  }
  guard(job, [&] {
    name_backport(session, job);
    settle_conflict(context_of(session, options, job), job, edits, Rule::manual);
    advance(session, options, job);
  });
  if (job.result.needs_person() &&
      !(job.result.status == Status::failed && job.result.pull_request && !job.result.error)) {
    job.result.worktree = pause.worktree();
  } else if (!options.dry_run) {
    drop_pause(session.repo(), pause);
  }
  return conclude(session, options, jobs);
}

Strings run_abort(const Settings& settings, Progress& progress, const std::string& name, bool all) {
  const git::Repository repo(settings.directory, settings.environment, progress);
  auto pauses = list_pauses(repo);
  if (!all && !(pauses.empty() && name.empty())) pauses = {choose_pause(repo, name)};
  Strings dropped;
  for (const auto& pause : pauses) {
    drop_pause(repo, pause);
    dropped.push_back(pause.branch());
  }
  return dropped;
}

}  // namespace backhaul::pipeline
