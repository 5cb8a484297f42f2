#include "resume/resume_pause.hpp"

#include <fmt/format.h>

#include "backport/compose.hpp"
#include "request/naming.hpp"
#include "saved/paused_work.hpp"

namespace backhaul::resume {
namespace {

/// The candidate after its conflict, if another target's backport has come to settle that since it paused.
std::optional<Candidate> settle_by_reuse(const pick::Context& context, Candidate candidate) {
  Composition& work = candidate.work;
  const size_t remaining = work.remaining.size();
  const auto earlier = std::exchange(work.resolutions, {});
  work.conflicts.clear();
  pick::compose(context, work);
  if (work.remaining.size() == remaining) return std::nullopt;
  // What the rules did to the rest of that commit is on record already.
  std::erase_if(work.resolutions, [&](const Resolution& again) {
    return std::any_of(earlier.begin(), earlier.end(), [&](const Resolution& one) {
      return one.path == again.path && one.rule == again.rule;
    });
  });
  work.resolutions.insert(work.resolutions.begin(), earlier.begin(), earlier.end());
  return candidate;
}

/// The candidate to go on from. Throws what is still to be done in the worktree, unless that is left to
/// repair.
Candidate take_work(const pick::Context& context, const saved::PauseFolder& folder, Candidate candidate,
                    const saved::PausedWork& done, Settle how) {
  if (how == Settle::by_skipping) {
    candidate.by_person = true;
    candidate.warnings.push_back(
        fmt::format("{} was left out with `continue --skip`", candidate.work.remaining.at(0).brief()));
    return backport::settle(context, candidate, context.repo.objects().tree_of(candidate.work.head),
                            Rule::manual);
  }
  if (const auto reused = done.is_untouched ? settle_by_reuse(context, candidate) : std::nullopt)
    return *reused;
  candidate.by_person = candidate.by_person || !done.is_untouched;
  if (!done.objection) {
    git::ConflictWorktree(context.repo, folder.worktree()).remember();
    return backport::settle(context, candidate, done.worktree.tree, Rule::manual, done.messages);
  }
  if (how != Settle::by_repair) throw Error(*done.objection);
  if (!done.worktree.untracked.empty() || !done.messages.empty()) {
    throw Error(ErrorKind::refused, "the worktree has new files or commits, which a repair would lose",
                fmt::format("In {}, `git add` the files and run `git reset --soft {}`.",
                            folder.worktree().string(), candidate.work.head.brief()));
  }
  candidate.work.marked_tree = done.worktree.tree;
  return candidate;
}

/// Lets a later run from this pause replace what this one publishes, even if this one is killed.
void record_published(const saved::PauseFolder& folder, saved::PausedState& state, const Backport& backport) {
  const auto head = backport.head();
  if (!head || has(state.published, *head) || backport.status() == Status::open) return;
  state.published.push_back(*head);
  saved::save_paused(folder.state(), state);
}

/// The worktree is about to go. If the agent changed what a person had edited there, this says where that is.
std::optional<std::string> keep_replaced_edits(git::Objects& objects, const Composition& paused,
                                               const git::Oid& edited, const git::Oid& result) {
  Strings replaced;
  for (const auto& change : objects.diff(paused.marked_tree, edited)) {
    if (objects.leaf(result, change.path) != change.after) replaced.push_back(change.path);
  }
  if (replaced.empty()) return std::nullopt;
  return fmt::format("the repair changed your version of {}; `git show {}` has your edits",
                     summarise(replaced),
                     objects.write_carrier(edited, {paused.head}, "Edits before the repair").brief());
}

}  // namespace

Settings resumed_settings(Settings settings, const saved::PausedState& state, const git::Repository& repo) {
  settings.local = settings.local || state.settings.local;
  for (const auto member :
       {&Settings::remote, &Settings::repository, &Settings::forge, &Settings::downstream_repo}) {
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

Results resume_pause(backport::Pipeline& pipeline, const saved::PauseFolder& folder, saved::PausedState state,
                     Settle how) {
  git::Clone& clone = pipeline.clone;
  const bool dry_run = pipeline.outbox.is_dry_run();
  Plan plan = state.plan;
  Candidate paused = state.candidate;
  if (pipeline.options.no_steps && !state.options.no_steps && !paused.regenerated.empty())
    paused.warnings.emplace_back("the generators did not run, so generated files are still the target's");
  if (const auto tip = clone.origin().tip(plan.target.branch); tip && tip != paused.base) {
    add_once(paused.warnings,
             fmt::format("{} has moved since the backport paused; this is built and tested on {}",
                         plan.target.name, paused.base.brief()));
  }
  clone.origin().fetch(commits_of(plan.sources), 2);
  const saved::PausedWork done = saved::read_paused_work(clone.repo(), folder, paused.work);
  for (auto& source : plan.sources) {
    if (source.pr && clone.is_online()) source.pull = pipeline.forge()->get_pull(*source.pr);
  }

  Backports backports{start(request::with_title(pipeline.policy, plan))};
  Backport& backport = backports[0];
  backport.resumed = {paused.work.marked_tree, done.worktree, state.published};
  backport.candidate = paused;
  backport.candidate = take_work(pipeline.reusing_context_of(backport), folder, paused, done, how);
  pipeline.prepare(backport);
  const bool is_past_conflict =
      !backport.candidate || backport.candidate->work.remaining != paused.work.remaining;
  if (is_past_conflict) {
    if (!dry_run && backport.verification) record_published(folder, state, backport);
    pipeline.deliver(backport);
  }

  const bool is_drafted =
      backport.status() == Status::failed && backport.delivery.pull && !backport.has_error();
  if (backport.needs_person() && !is_drafted) {
    backport.delivery.worktree = folder.worktree();
    if (fs::exists(folder.brief())) backport.delivery.brief = folder.brief();
    return pipeline.conclude(backports);
  }

  Results results = pipeline.conclude(backports);
  if (dry_run || !fs::exists(folder.state())) return results;
  const bool is_repaired = how == Settle::by_repair && backport.repair && backport.repair->finished;
  if (is_repaired) {
    const git::Oid tree = clone.objects().tree_of(backport.candidate->work.head);
    if (const auto warning = keep_replaced_edits(clone.objects(), paused.work, done.worktree.tree, tree))
      results[0].warnings.push_back(*warning);
  }
  // Read again just before it goes, since a person may save a file at any time.
  if (git::ConflictWorktree(clone.repo(), folder.worktree()).state(paused.work.marked_tree) ==
      done.worktree) {
    saved::drop_pause(clone.repo(), folder);
    return results;
  }
  record_published(folder, state, backport);
  results[0].worktree = folder.worktree();
  results[0].warnings.push_back(
      fmt::format("the worktree changed while backhaul worked, so it is kept; `backhaul {}` adds those edits "
                  "to the backport",
                  is_repaired ? "repair" : "continue"));
  return results;
}

}  // namespace backhaul::resume
