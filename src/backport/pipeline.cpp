#include "backport/pipeline.hpp"

#include <fmt/format.h>

#include "backport/announce.hpp"
#include "backport/branch.hpp"
#include "backport/compose.hpp"
#include "backport/hand_off.hpp"
#include "backport/local_backport.hpp"
#include "backport/local_steps.hpp"
#include "backport/other_backports.hpp"
#include "backport/pause.hpp"
#include "backport/paused_work.hpp"
#include "backport/plan.hpp"
#include "backport/prerequisites.hpp"
#include "backport/prove.hpp"
#include "backport/publish.hpp"
#include "backport/repair.hpp"
#include "backport/review.hpp"
#include "backport/verdicts.hpp"
#include "backport/waiting.hpp"
#include "forge/failure.hpp"
#include "pick/landing_order.hpp"
#include "pick/newer_backport.hpp"
#include "request/destination.hpp"
#include "request/naming.hpp"
#include "util/branch_name.hpp"

namespace backhaul::backport {

using namespace std::chrono_literals;

std::vector<size_t> working_order(const Backports& backports) {
  Strings targets;
  for (const auto& backport : backports) targets.push_back(backport.plan.target);
  return pick::newest_first(targets);
}

Results Pipeline::run(Backports backports) {
  for (const size_t index : working_order(backports)) {
    prepare(backports[index]);
    deliver(backports[index]);
  }
  if (!options.hand_off.empty()) write_hand_off(clone, policy, options, backports);
  return conclude(backports);
}

void Pipeline::prepare(Backport& backport, StepSource* steps, const std::function<void()>& catch_up) {
  Result& result = backport.result;
  if (!result.can_proceed()) return;
  fail_on_error(result, [&] {
    choose_branch(backport);
    if (forge() != nullptr) look_for_open_pull(backport);
    if (result.can_proceed() && !backport.candidate) consult_history(backport);
    if (!result.can_proceed()) return;

    LocalSteps local(clone, policy, settings, options, backport.plan);
    StepSource& source = steps != nullptr ? *steps : local;
    make_candidate(backport, &source);

    if (forge() != nullptr && options.queued && backport.plan.operation == Operation::pick &&
        (result.status == Status::resolved || !result.prerequisites.empty())) {
      catch_up();
      request::BackportPulls pulls(clone, policy, *forge());
      result = unless_waiting(context_of(backport), histories.of(result.target), *forge(), pulls, result);
    }
    if (result.can_proceed() || result.status == Status::conflict) repair(backport, source);
    if (result.can_proceed() && !backport.proof) {
      backport.proof = prove(clone.objects(), policy, options, backport.plan, *backport.candidate, source);
      result = with_proof(result, *backport.proof);
    }
    const Candidate& candidate = *backport.candidate;
    if (!backport.proof || result.resolutions.empty()) return;
    if (has_repair(result.resolutions)) {
      const Review found = review(context_of(backport), backport.plan, candidate, backport.proof->head);
      if (!result.repair) result.repair = Repair{.finished = true};
      result.repair->difference = found.difference;
      for (const auto& concern : found.concerns) add_once(result.concerns, concern);
    }
    prepared_.emplace_back(commits_of(backport.plan.sources),
                           as_other_backport(clone.repo(), result.target, candidate.base, candidate.work.head,
                                             "in the same run"));
  });
}

/// Lets the policy's repair command finish a backport that conflicts, or that turns out to fail a step.
void Pipeline::repair(Backport& backport, StepSource& steps) {
  if (!options.repair || options.no_steps || policy.repair.command.empty() ||
      backport.plan.operation != Operation::pick)
    return;
  const StepSource::Repaired repaired = steps.repair(reusing_context_of(backport), backport);
  Result& result = backport.result;
  if (result.status == Status::conflict && !repaired.candidate.has_conflicts()) {
    result.reproduce.clear();
    Strings lacking;
    for (const auto& change : std::exchange(result.prerequisites, backport.plan.prerequisites)) {
      if (options.prerequisites == Prerequisites::find) lacking.push_back(change.reference());
    }
    if (!lacking.empty()) result.warnings.push_back("it was adapted to do without " + summarise(lacking));
  }
  backport.candidate = repaired.candidate;
  backport.proof = repaired.proof;
  result = with_candidate(clone.objects(), result, repaired.candidate);
  if (repaired.proof) result = with_proof(result, *repaired.proof);
  if (repaired.failure) result.steps.push_back(*repaired.failure);
  result.repair = repaired.report;
}

void Pipeline::pause_backport(Backport& backport) {
  Result& result = backport.result;
  result = pause(clone.repo(), policy.file, settings, options, backport);
  const fs::path brief = pause_folder(clone.repo(), result.branch).brief();
  warn_on_error(result.warnings, "write the brief", [&] {
    const pick::Context context = context_of(backport);
    if (!fs::exists(brief)) write_file(brief, repair::write_brief(context, situation_of(context, backport)));
    result.brief = brief;
  });
}

void Pipeline::deliver(Backport& backport) {
  Result& result = backport.result;
  if (!backport.candidate || result.error || result.status == Status::open || !options.hand_off.empty())
    return;
  const bool drafts_conflicts =
      policy.pull_request.on_conflict == policy::Fallback::draft && clone.is_online();
  const bool pauses =
      options.pause == Pause::always || (options.pause == Pause::unless_drafted && !drafts_conflicts);
  fail_on_error(result, [&] {
    if (result.status == Status::conflict && pauses && !options.dry_run) return pause_backport(backport);
    const Published published = publish(clone, policy, forge(), options, backport, settings.environment,
                                        [&] { require_base_on_target(backport); });
    result = published.result;
    if (!clone.is_online() && !options.dry_run && result.can_proceed() &&
        backport.plan.operation == Operation::pick)
      save_local_backport(clone.repo(), policy, options, backport);
    if (published.awaits_checks) backport.awaiting_since = std::chrono::steady_clock::now();
    if (!backport.resumed && !options.dry_run && result.can_proceed())
      append(result.warnings, drop_needless_pause(clone.repo(), result.branch));
  });
}

void Pipeline::announce(Backports& backports) {
  if (options.dry_run || !options.hand_off.empty() || !clone.is_online()) return;
  std::vector<Result*> news;
  for (auto& backport : backports) {
    const bool has_source = !pulls_of(backport.result.sources).empty();
    if (!std::exchange(backport.silent, true) && has_source && backport.result.worktree.empty())
      news.push_back(&backport.result);
  }
  if (!news.empty())
    comment_on_sources(*forge(), news, std::chrono::steady_clock::now() - settings.started < 5s);
}

Results Pipeline::conclude(Backports& backports) {
  announce(backports);
  // Only now, so that CI works on all of them at once and nobody waits for a link.
  for (auto& backport : backports) {
    if (!backport.awaiting_since) continue;
    fail_on_error(backport.result, [&] {
      backport.result = await_checks(clone, policy, *forge(), options, backport, settings.environment,
                                     [&] { require_base_on_target(backport); });
    });
    backport.silent = !backport.result.needs_person();
  }
  announce(backports);
  Results results;
  for (const auto& backport : backports) {
    Result& result = results.emplace_back(backport.result);
    if (!result.head && !result.pull_request && result.worktree.empty()) result.branch.clear();
  }
  return results;
}

Result Pipeline::try_out(Plan plan) {
  Backport backport = start(std::move(plan));
  if (backport.result.can_proceed())
    fail_on_error(backport.result, [&] { make_candidate(backport, nullptr); });
  return backport.result;
}

pick::Context Pipeline::context_of(const Backport& backport) {
  return histories.inform(
      context_for(clone, policy, options, backport.plan.target, backport.plan.base.value(),
                  backport.candidate ? backport.candidate->regenerated : Globs()),
      backport.plan.sources);
}

pick::Context Pipeline::reusing_context_of(const Backport& backport) {
  pick::Context context = context_of(backport);
  auto found = std::make_shared<std::optional<std::vector<pick::OtherBackport>>>();
  context.other_backports = [this, found, &backport] {
    if (*found) return **found;
    std::vector<pick::OtherBackport> others;
    const git::Oids commits = commits_of(backport.plan.sources);
    // The latest first, since its target is the nearest.
    for (const auto& [sources, other] : prepared_) {
      if (sources == commits && other.target != backport.plan.target) others.insert(others.begin(), other);
    }
    append(others, find_other_backports(clone, policy, forge(), context_of(backport), backport.plan));
    return found->emplace(std::move(others));
  };
  return context;
}

/// The plan's name for the branch, or the nearest one that git can store.
void Pipeline::choose_branch(Backport& backport) {
  const std::string& wanted = backport.plan.branch;
  const bool reserved = wanted == backport.plan.target || wanted == policy.source ||
                        wanted == clone.origin().default_branch() || policy.lists(wanted);
  if (reserved || !is_branch_name(wanted)) {
    throw Error(ErrorKind::policy, fmt::format("'{}' cannot be the name of a backport's branch", wanted),
                "Change `pull_request.branch` in the policy; the default is backport-{pr}-to-{target}.");
  }
  Result& result = backport.result;
  result.branch = storable_name(wanted, request::push_remote(clone, policy, forge()).branches());
  if (result.branch != wanted) {
    result.warnings.push_back(
        fmt::format("the name {} clashes with another branch, so {} is used", wanted, result.branch));
  }
}

/// If the backport has an open pull request, it either goes on to rebuild that, or ends as `open` after
/// finishing whatever an interrupted run left undone.
void Pipeline::look_for_open_pull(Backport& backport) {
  Result& result = backport.result;
  request::BackportPulls pulls(clone, policy, *forge());
  const auto [pull, warnings] = pulls.find_open(backport.plan, result.branch);
  append(result.warnings, warnings);
  if (!pull) return;
  result.branch = pull->head;
  result.pull_request = PullLink{pull->number, pull->url, pull->draft};
  if (pulls.should_rebuild(*pull, backport.plan, options) ||
      (backport.has_published(pull->head_commit) && read_marker(pull->body))) {
    backport.existing = pull;
    return;
  }
  if (backport.candidate && backport.candidate->by_person) {
    throw Error(ErrorKind::refused,
                fmt::format("#{} was opened for this backport in the meantime", pull->number),
                "Close it and run `backhaul continue` again, or drop your work with `backhaul abort`.");
  }
  result.status = Status::open;
  if (git::Oid::is_valid(pull->head_commit)) result.head = git::Oid(pull->head_commit);
  if (!options.dry_run && options.hand_off.empty())
    append(result.warnings, finish_interrupted(*forge(), policy, backport.plan.sources, *pull));
}

void Pipeline::consult_history(Backport& backport) {
  Plan& plan = backport.plan;
  if (plan.sources.empty()) return;
  history::BranchHistory& history = histories.of(plan.target);
  for (const auto& change : plan.sources) {
    // An earlier backport leaves a comment that names its target, even if it left no other trace.
    const auto comments = change.pull && forge() != nullptr ? forge()->comments_on(*change.pull)
                                                            : std::vector<forge::Comment>();
    const bool was_announced = std::any_of(comments.begin(), comments.end(), [&](const auto& comment) {
      return contains(comment.body, plan.target);
    });
    history.about(change, was_announced ? history::Look::thorough : history::Look::quick);
  }
  if (plan.asked != Asked::by_label) return;
  plan = without_unwanted(history, plan, options.queued);
  for (const auto& warning : plan.warnings) add_once(backport.result.warnings, warning);
  backport.result = stopped(backport.result, plan.stop);
}

/// Composes, brings in prerequisites and the resolver as the options allow, and looks for concerns.
void Pipeline::make_candidate(Backport& backport, StepSource* steps) {
  auto& candidate = backport.candidate;
  Result& result = backport.result;
  const auto context = [&] { return steps != nullptr ? reusing_context_of(backport) : context_of(backport); };
  if (!candidate) candidate = compose(context(), options, backport.plan, steps);
  // A prerequisite can conflict, or use a missing name, in its turn.
  constexpr int most_rounds = 5;
  for (int round = 0; round < most_rounds && options.prerequisites == Prerequisites::include; ++round) {
    Changes needed = find_prerequisites(
        backport, review(context_of(backport), backport.plan, *candidate, candidate->work.head).missing);
    if (needed.empty()) break;
    for (auto& change : needed) change = request::ChangeReader(clone, forge()).with_pull(change);
    backport.plan = with_prerequisites(clone, policy, backport.plan, needed);
    candidate = compose(context(), options, backport.plan, steps);
  }
  if (steps != nullptr && !options.no_steps && !policy.resolve.command.empty())
    candidate = run_resolver(context(), *candidate, *steps);
  result.sources = backport.plan.sources;
  const Review findings = review(context_of(backport), backport.plan, *candidate, candidate->work.head);
  for (const auto& concern : findings.concerns) add_once(result.concerns, concern);
  if (forge() != nullptr) {
    for (const auto& concern : check_closed_pulls(clone.objects(), *forge(), result.sources))
      add_once(result.concerns, concern);
  }
  result.prerequisites = backport.plan.prerequisites;
  if (options.prerequisites == Prerequisites::find)
    append(result.prerequisites, find_prerequisites(backport, findings.missing));
  result = with_candidate(clone.objects(), result, *candidate);
  if (const Change* change = result.conflicting_change())
    candidate->work.marked_tree = name_in_markers(clone.objects(), candidate->work, *change);
  if (!result.sources.empty()) {
    const Applied applied = candidate->has_conflicts() ? Applied::conflicts
                            : result.can_proceed()     ? Applied::changes_files
                                                       : Applied::changes_nothing;
    const Verdicts verdicts =
        verdicts_on(histories.of(result.target), result.target, result.sources, applied, policy.source);
    for (const auto& concern : verdicts.concerns) add_once(result.concerns, concern);
    for (const auto& warning : verdicts.warnings) add_once(result.warnings, warning);
    result.is_empty = verdicts.is_empty;
    if (verdicts.denies_present) result.status = Status::skipped;
  }
  if (candidate->has_conflicts())
    result.reproduce = request::reproduce_command(settings, options, backport.plan);
}

/// The earlier changes after which the commit that conflicts would apply, or that define what is `missing`.
Changes Pipeline::find_prerequisites(Backport& backport, const std::vector<concerns::MissingName>& missing) {
  Changes changes;
  for (const auto& id : search_prerequisites(context_of(backport), backport.plan, *backport.candidate,
                                             missing, backport.result.warnings)) {
    const Change change = change_of_commit(clone.objects().commit(id));
    changes.push_back(change.pr ? change : request::ChangeReader(clone, forge()).with_pull(change));
  }
  if (!missing.empty()) pick::sort_by_landing(clone.repo(), clone.origin(), changes);
  return changes;
}

/// Merging a backport whose base was taken off the target would bring the removed commits back.
void Pipeline::require_base_on_target(const Backport& backport) {
  const std::string& target = backport.plan.target;
  const git::Oid& base = backport.candidate->base;
  git::Origin& origin = clone.origin();
  // Asking again would slow a quick run by a sixth, so a tip that was read a moment ago will do.
  const auto now = std::chrono::steady_clock::now();
  auto& last_read = tip_read_.try_emplace(target, settings.started).first->second;
  if (!backport.result.steps.empty() || now - last_read > 10s) {
    origin.reread(target);
    last_read = now;
  }
  const auto tip = origin.tip(target);
  if (tip && (tip == base || origin.connect({base, *tip}) == base)) return;
  throw Error(ErrorKind::refused,
              fmt::format("{} was rewound or deleted meanwhile: it no longer has {}, which this was built on",
                          target, base.brief()),
              backport.candidate->by_person
                  ? "Copy your edits out of the worktree, run `backhaul abort`, and pick it again."
                  : "Run the same command again, to build on the branch as it is now.");
}

}  // namespace backhaul::backport
