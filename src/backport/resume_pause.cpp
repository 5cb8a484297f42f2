#include "backport/resume_pause.hpp"

#include <fmt/format.h>

#include "backport/compose.hpp"
#include "backport/naming.hpp"
#include "git/worktree.hpp"
#include "steps/resolver.hpp"

namespace backhaul::backport {
namespace {

/// The tree that the person made, unless they are not done.
git::Oid settled_tree(const git::Repository& repo, const PauseFolder& folder, const pick::Composition& work) {
  const git::Objects& objects = repo.objects();
  const auto refuse = [&](const std::string& what, const Strings& paths, const std::string& remedy) {
    if (paths.empty()) return;
    throw Error(
        ErrorKind::refused, fmt::format("{}: {}", what, summarise(paths, 20)),
        fmt::format("In {}, {}, then run `backhaul continue` again.", folder.worktree().string(), remedy));
  };
  const git::ConflictWorktree worktree(repo, folder.worktree());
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
                    folder.worktree().string()));
  }
  worktree.remember();
  return tree;
}

}  // namespace

PausedState open_pause(const PauseFolder& folder) {
  if (fs::exists(folder.state()) && fs::exists(folder.worktree() / ".git"))
    return load_paused(folder.state());
  throw Error(ErrorKind::refused,
              fmt::format("the pause of {} was interrupted, or its worktree is gone", folder.branch()),
              fmt::format("Run `backhaul abort {}` and pick it again.", shell_quote(folder.branch())));
}

Settings resumed_settings(Settings settings, const PausedState& state, const git::Repository& repo) {
  settings.local = settings.local || state.settings.local;
  for (const auto member : {&Settings::remote, &Settings::repository, &Settings::forge}) {
    if ((settings.*member).empty()) settings.*member = state.settings.*member;
  }
  // The worktree that the user may be standing in is about to go.
  const fs::path& common = repo.common_dir();
  if (repo.top().string().starts_with(fs::canonical(common / "backhaul/paused").string())) {
    settings.directory = common.filename() == ".git" ? common.parent_path() : common;
    settings.environment = git::without_repository(settings.environment);
  }
  return settings;
}

Results resume_pause(Pipeline& pipeline, const PauseFolder& folder, const PausedState& state, bool skip) {
  git::Clone& clone = pipeline.clone;
  Plan plan = state.plan;
  Candidate candidate = state.candidate;
  candidate.by_person = true;
  if (pipeline.options.no_steps && !state.options.no_steps && !candidate.regenerated.empty())
    candidate.warnings.emplace_back("the generators did not run, so generated files are still the target's");

  clone.origin().fetch(commits_of(plan.sources), 2);
  const git::Oid settled = skip ? clone.objects().tree_of(candidate.work.head)
                                : settled_tree(clone.repo(), folder, candidate.work);
  if (skip) {
    candidate.warnings.push_back(
        fmt::format("{} was left out with `continue --skip`", candidate.work.remaining.at(0).brief()));
  }
  git::Edits edits;
  for (const auto& change : clone.objects().diff(candidate.work.marked_tree, settled))
    edits[change.path] = change.after;
  for (auto& source : plan.sources) {
    if (source.pr && clone.is_online()) source.pull = pipeline.forge()->get_pull(*source.pr);
  }

  Backports backports{start(with_title(pipeline.policy.pull_request, plan))};
  Backport& backport = backports[0];
  Result& result = backport.result;
  fail_on_error(result, [&] {
    const pick::Context context = context_for(clone, pipeline.policy, pipeline.options, plan.target,
                                              candidate.base, candidate.regenerated);
    backport.candidate = settle(context, candidate, edits, Rule::manual);
  });
  pipeline.prepare(backport);
  pipeline.deliver(backport);

  const bool is_drafted = result.status == Status::failed && result.pull_request && !result.error;
  if (result.needs_person() && !is_drafted) {
    result.worktree = folder.worktree();
  } else if (!pipeline.options.dry_run) {
    drop_pause(clone.repo(), folder);
  }
  return pipeline.conclude(backports);
}

}  // namespace backhaul::backport
