#include "pipeline/adopt.hpp"

#include <fmt/format.h>

#include "pipeline/changes.hpp"
#include "pipeline/compose_stage.hpp"
#include "pipeline/dependents.hpp"
#include "pipeline/existing.hpp"
#include "pipeline/hand_off.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/prove.hpp"
#include "pipeline/publish_stage.hpp"
#include "pipeline/regen.hpp"
#include "pipeline/run.hpp"
#include "steps/generate.hpp"
#include "steps/resolver.hpp"

namespace backhaul::pipeline {
namespace {

[[noreturn]] void reject_parcel(const std::string& why) {
  throw Error(ErrorKind::refused, "the hand-off is refused: " + why, "Run the job that writes it again.");
}

/// Whether a commit is in a branch's history, deepening a shallow clone to find out.
bool is_on_branch(Session& session, const git::Oid& commit, const std::string& branch) {
  const git::Oid tip = session.origin().fetch_branch(branch);
  return commit == tip || session.origin().connect({commit, tip}) == commit;
}

/// The parcel's changes as GitHub and the source branch have them.
Changes checked_sources(Session& session, const Parcel& parcel) {
  Changes changes;
  for (const auto& claimed : parcel.sources) {
    if (claimed.pr && !session.settings().local) {
      Change landed =
          landed_changes(session, {github::get_pull(session.github(), *claimed.pr)}, {parcel.target}).at(0);
      // A merge commit that was named on its own is picked as one change.
      if (claimed.commits == git::Oids{git::Oid(landed.pull->merge_commit)} &&
          session.objects().commit(claimed.commits[0]).parents.size() > 1) {
        landed.commits = claimed.commits;
      }
      if (landed.commits != claimed.commits)
        reject_parcel(fmt::format("#{} landed other commits than it says", *claimed.pr));
      changes.push_back(std::move(landed));
      continue;
    }
    session.origin().fetch(claimed.commits, 2);
    for (const auto& commit : claimed.commits) {
      if (!is_on_branch(session, commit, session.source_branch()))
        reject_parcel(fmt::format("{} is not on the source branch", commit.brief()));
    }
    changes.push_back(claimed);
  }
  if (changes.empty()) reject_parcel("it names no change");
  return changes;
}

Job plan_parcel(Session& session, const Options& options, const Parcel& parcel) {
  Job job{.result = {.target = parcel.target}};
  guard(job, [&] {
    if (parcel.command != "pick" && parcel.command != "regen")
      reject_parcel("it is not from `pick` or `regen`");
    job = parcel.command == "regen" ? plan_regen(session, options, parcel.target)
                                    : plan_backport(session, options, parcel.target,
                                                    parcel.by_label ? Asked::by_label : Asked::explicitly,
                                                    checked_sources(session, parcel));
    if (!job.is_live() || !parcel.tree) return;
    // The branch may have moved on while the steps ran. What was proved is what gets published.
    if (!is_on_branch(session, *parcel.base, parcel.target))
      reject_parcel(fmt::format("its base is not on {}", parcel.target));
    job.result.base = job.work.head = *parcel.base;
  });
  return job;
}

/// Takes the resolver's work, for the files that conflict here too, from the handed tree.
void adopt_resolutions(Session& session, const pick::Context& context, Job& job, const Parcel& parcel) {
  if (context.policy.resolve.command.empty() || !parcel.tree) return;
  while (!job.work.conflicts.empty()) {
    git::Edits files;
    for (const auto& conflict : job.work.conflicts) {
      files[conflict.path] = session.objects().leaf(*parcel.tree, conflict.path);
      if (steps::still_marked(session.objects(), conflict, files[conflict.path])) return;
    }
    settle_conflict(context, job, files, Rule::resolver);
  }
}

void adopt_tree(Session& session, Job& job, const Parcel& parcel) {
  git::Objects& objects = session.objects();
  const policy::Steps wanted = session.policy().branch(parcel.target).steps;
  const git::Oid picked = objects.tree_of(job.work.head);
  const Strings changed = objects.changed_paths(objects.tree_of(*job.result.base), picked);
  Globs outputs;
  for (const auto& step : wanted.generate) {
    if (step.run.empty()) continue;
    append(outputs, step.outputs);
    const bool due = job.regenerate_all || steps::is_triggered(step, paths_at_stake(objects, job));
    const auto has_run = [&](const StepResult& result) {
      return result.status == StepStatus::failed ||
             (result.name == step.name && result.status == StepStatus::passed);
    };
    if (due && std::none_of(parcel.steps.begin(), parcel.steps.end(), has_run)) {
      throw Error(ErrorKind::refused, fmt::format("generator '{}' has not run on this hand-off", step.name),
                  "Run `pick` or `verify` where the generator's toolkit and GPU are, or pass them "
                  "--install-toolkit.");
    }
  }
  git::Edits edits;
  for (const auto& change : objects.diff(picked, *parcel.tree)) {
    const bool formatted =
        !wanted.format.empty() && std::binary_search(changed.begin(), changed.end(), change.path);
    if (!formatted && !any_matches(outputs, change.path))
      reject_parcel(fmt::format("{} differs from the pick, and no step may write it", change.path));
    edits[change.path] = change.after;
  }
  // Built up from the pick, so that nothing but these files can come along.
  const git::Oid tree = objects.edit_tree(picked, edits);
  if (tree != *parcel.tree) reject_parcel("its tree is malformed");
  if (tree == picked) return;
  const std::string message =
      job.command == "regen" ? job.title : fmt::format("Regenerate and format for {}", parcel.target);
  job.result.head = job.work.head =
      pick::commit_own_work(session.repo(), job.work.head, tree, message, job.work.signoff);
}

/// Takes the generators' work from the runners, which must agree on it.
void adopt_generation(Session& session, Parcel& parcel, const std::vector<Verdict>& verdicts) {
  std::vector<Verdict> ran;
  for (Verdict verdict : verdicts) {
    std::erase_if(verdict.steps, [](const auto& step) { return step.kind == StepKind::verify; });
    if (any_with(verdict.steps, StepStatus::deferred, StepKind::generate)) continue;
    const bool failed = any_with(verdict.steps, StepStatus::failed);
    if (failed) ran.clear();
    ran.push_back(std::move(verdict));
    if (failed) break;
  }
  if (ran.empty()) return;
  for (const auto& verdict : ran) {
    unpack_verdict(session.repo(), verdict);
    if (verdict.tree == ran[0].tree) continue;
    throw Error(ErrorKind::refused,
                fmt::format("the runners did not generate the same {}",
                            summarise(session.objects().changed_paths(ran[0].tree, verdict.tree))),
                "Make the generators' output the same on every machine, or let `pick` run them.");
  }
  parcel.tree = ran[0].tree;
  std::erase_if(parcel.steps, [](const auto& step) { return step.kind != StepKind::resolve; });
  append(parcel.steps, ran[0].steps);
  append(parcel.warnings, ran[0].warnings);
}

/// One result for each verify command and matrix entry, deferred where no verdict has it.
StepResults collect_verdicts(const policy::Branch& branch, const git::Oid& tree,
                             const std::vector<Verdict>& verdicts) {
  StepResults results;
  for (const auto& step : branch.steps.verify) {
    if (step.run.empty()) {
      results.push_back(deferred_step(step, "it runs on GitHub, once the branch is pushed"));
      continue;
    }
    Strings reported;
    for (const auto& verdict : verdicts) {
      for (StepResult result : verdict.steps) {
        if (result.kind != StepKind::verify || result.name != step.name) continue;
        if (verdict.tree != tree && result.status == StepStatus::passed) continue;
        result.entry = verdict.entry;
        results.push_back(result);
        reported.push_back(verdict.entry);
      }
    }
    if (branch.matrix.empty() && reported.empty()) results.push_back(deferred_step(step, "no result came"));
    for (const auto& entry : branch.matrix) {
      if (has(reported, entry.name)) continue;
      results.push_back(deferred_step(step, "no result came"));
      results.back().entry = entry.name;
    }
  }
  return results;
}

bool is_verdict_on(const Verdict& verdict, const Parcel& parcel) {
  return verdict.target == parcel.target && verdict.handed == parcel.tree &&
         (verdict.tree == verdict.handed || !parcel.generated);
}

void adopt_parcel(Session& session, const Options& options, Job& job, Parcel parcel,
                  std::vector<Verdict> verdicts) {
  std::erase_if(verdicts, [&](const Verdict& verdict) { return !is_verdict_on(verdict, parcel); });
  if (!parcel.generated) adopt_generation(session, parcel, verdicts);
  meet_existing(session, options, job);
  if (!job.is_live()) return;
  for (const auto& step : parcel.steps) {
    if (step.kind != StepKind::verify && step.kind != StepKind::api) job.result.steps.push_back(step);
  }
  if (job.command == "pick") {
    choose_regenerated(session, options, job, nullptr);
    const pick::Context context = context_of(session, options, job);
    pick::compose(context, job.work);
    adopt_resolutions(session, context, job, parcel);
    if (!job.work.conflicts.empty()) note_prerequisites(session, context, job);
    record_composition(session, options, job);
    if (job.result.status != Status::present) end_if_merged(session, options, job);
    wait_for_prerequisites(session, options, job);
  }
  if (job.is_live() && !options.no_steps) {
    if (!parcel.tree)
      reject_parcel(fmt::format("it has no result for {}, which has changed since", parcel.target));
    adopt_tree(session, job, parcel);
    for (const auto& warning : parcel.warnings) add_once(job.result.warnings, warning);
    if (any_with(job.result.steps, StepStatus::failed)) job.result.status = Status::failed;
    end_if_unchanged(session.objects(), job);
    guard_api(session, options, job);
    if (job.is_live())
      append(job.result.steps,
             collect_verdicts(session.policy().branch(parcel.target), *parcel.tree, verdicts));
    if (any_with(job.result.steps, StepStatus::failed)) job.result.status = Status::failed;
  }
  deliver(session, options, job);
}

}  // namespace

Results publish_hand_off(Session& session, const fs::path& folder, const std::vector<fs::path>& verdict_paths,
                         bool dry_run) {
  const HandOff hand_off = load_hand_off(folder);
  std::vector<Verdict> verdicts;
  for (const auto& path : verdict_paths) append(verdicts, load_verdicts(path));
  for (const auto& verdict : verdicts) {
    const auto is_for = [&](const Parcel& parcel) { return is_verdict_on(verdict, parcel); };
    if (std::none_of(hand_off.parcels.begin(), hand_off.parcels.end(), is_for)) {
      throw Error(ErrorKind::refused,
                  fmt::format("a result for {} is for another tree ({}) than the hand-off's", verdict.target,
                              verdict.tree.brief()),
                  "Run `backhaul verify` on this hand-off, and pass only its results.");
    }
  }
  Options options = hand_off.options;
  options.dry_run = dry_run;
  Jobs jobs;
  for (const auto& parcel : hand_off.parcels) jobs.push_back(plan_parcel(session, options, parcel));
  unpack_hand_off(session.repo(), folder, hand_off);
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (jobs[i].is_live())
      guard(jobs[i], [&] { adopt_parcel(session, options, jobs[i], hand_off.parcels[i], verdicts); });
  }
  return conclude(session, options, jobs);
}

}  // namespace backhaul::pipeline
