#include "backport/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "backport/compose.hpp"
#include "backport/local_steps.hpp"
#include "backport/other_backports.hpp"
#include "backport/plan.hpp"
#include "backport/prerequisites.hpp"
#include "backport/repair.hpp"
#include "backport/review.hpp"
#include "backport/untested_runtimes.hpp"
#include "backport/verdicts.hpp"
#include "backport/verify.hpp"
#include "backport/waiting.hpp"
#include "forge/failure.hpp"
#include "git/lfs.hpp"
#include "pick/landing_order.hpp"
#include "pick/newer_backport.hpp"
#include "publish/announce.hpp"
#include "repair/proof.hpp"
#include "request/destination.hpp"
#include "request/naming.hpp"
#include "saved/hand_off.hpp"
#include "saved/pause.hpp"
#include "saved/paused_work.hpp"
#include "saved/record.hpp"
#include "util/branch_name.hpp"

namespace backhaul::backport {
namespace {

std::string why_no_steps(const policy::Branch& branch, const Options& options) {
  if (branch.steps.verify.empty()) return "the policy has no verify step, so nothing built or tested it";
  if (options.no_steps) return "--no-steps turned the verify steps off";
  return options.hand_off.empty() ? "" : "its verify steps are left to the job that gets the hand-off";
}

}  // namespace

std::vector<size_t> working_order(const Backports& backports) {
  Strings targets;
  for (const auto& backport : backports) targets.push_back(backport.plan.target.name);
  return pick::newest_first(targets);
}

Results Pipeline::run(Backports backports) {
  for (const size_t index : working_order(backports)) {
    prepare(backports[index]);
    deliver(backports[index]);
  }
  return conclude(backports);
}

void Pipeline::prepare(Backport& backport, StepSource* steps) {
  // An earlier run may have proposed what is no longer needed.
  const bool is_needless = backport.plan.operation == Operation::sync && backport.plan.tree &&
                           backport.status() == Status::present;
  if (backport.stop && !is_needless) return;
  backport.is_made_here = steps == nullptr && !backport.candidate;
  fail_on_error(backport, [&] {
    choose_branch(backport.plan);
    if (forge_() != nullptr) look_for_open_pull(backport);
    if (!backport.stop && !backport.candidate) consult_history(backport);
    if (backport.stop) return;
    LocalSteps local = local_steps(backport.plan);
    StepSource& source = steps != nullptr ? *steps : local;
    make_candidate(backport, &source);
    if (!backport.stop && forge_() != nullptr && options_.queued) wait_for_prerequisites(backport);
    if (backport.stop) return;

    const git::Oid reviewed = backport.candidate->work.head;
    fetch_for_downstream(*backport.candidate);
    repair(backport, source);
    const Candidate& candidate = *backport.candidate;
    if (candidate.has_conflicts()) return;
    if (!backport.verification)
      backport.verification = verify(clone_.objects(), policy_, options_, backport.plan, candidate, source);
    backport.stop = backport.verification->stop;
    if (!backport.stop && backport.verification->head != reviewed) review_files(backport);
    repair::limit_proof(clone_.objects(), policy_.branch(backport.plan.target.name), backport);
    if (backport.can_proceed() && options_.hand_off.empty())
      backport.remarks.untested_runtimes = untested_runtimes(clone_, policy_, backport);
    backport.remarks.why_no_steps = why_no_steps(policy_.branch(backport.plan.target.name), options_);
    if (!backport.stop) {
      backport.remarks.files =
          compare_with_original(clone_.objects(), backport.plan, candidate, *backport.verification);
      append(backport.remarks.concerns,
             check_regenerated(clone_.objects(), candidate, *backport.verification, backport.remarks.files));
    }
    if (candidate.work.resolutions.empty()) return;
    prepared_.emplace_back(commits_of(backport.plan.sources),
                           as_other_backport(clone_.repo(), backport.plan.target.name, candidate.base,
                                             candidate.work.head, "in the same run"));
  });
}

void Pipeline::deliver(Backport& backport) {
  if (backport.has_error() || !options_.hand_off.empty()) return;
  const Status status = backport.status();
  const policy::PullRequestOptions& wanted = policy_.pull_request;
  const auto is_drafted = [&](Status kind, policy::Fallback fallback) {
    return status == kind && fallback == policy::Fallback::draft && clone_.is_online();
  };
  const bool drafts_conflict = is_drafted(Status::conflict, wanted.on_conflict);
  const bool pauses =
      options_.pause == Pause::always || (options_.pause == Pause::unless_drafted && !drafts_conflict);
  Delivery& delivery = backport.delivery;
  fail_on_error(backport, [&] {
    if (status == Status::open && backport.existing) return publisher_of(backport).finish_existing();
    if (status == Status::present && backport.existing)
      delivery.warnings.push_back(
          fmt::format("#{} is no longer needed and can be closed", backport.existing->number));
    const bool is_paused = status == Status::conflict && pauses && !outbox_.is_dry_run();
    const bool has_result =
        backport.head() && (backport.can_proceed() || is_drafted(Status::failed, wanted.on_failure));
    if (is_paused) pause_backport(backport);
    if (is_paused || !(drafts_conflict || has_result)) {
      if (backport.existing) publisher_of(backport).hold_existing();
      return;
    }
    if (drafts_conflict) delivery.head = commit_conflicts(clone_.repo(), backport.candidate->work);
    clone_.is_online() ? publisher_of(backport).publish() : keep_in_clone(backport);
    if (outbox_.is_dry_run()) {
      delivery.warnings.emplace_back("this was a dry run: no branch was made and nothing was published");
    } else if (!backport.resumed && backport.can_proceed()) {
      append(delivery.warnings, saved::drop_needless_pause(clone_.repo(), backport.plan.branch));
    }
  });
}

void Pipeline::announce(Backports& backports) {
  if (!options_.hand_off.empty() || !clone_.is_online()) return;
  std::vector<Backport*> news;
  for (auto& backport : backports) {
    const bool has_source = !pulls_of(backport.plan.sources).empty();
    if (!std::exchange(backport.silent, true) && has_source && backport.delivery.worktree.empty())
      news.push_back(&backport);
  }
  if (!news.empty()) publish::comment_on_sources(*forge_(), outbox_, news);
}

/// As when an earlier backport of this run was merged.
void Pipeline::rebuild_on_tip(Backport& backport) {
  const Plan& plan = backport.plan;
  if (!backport.is_made_here || backport.repair || plan.operation != Operation::pick || plan.is_roll_up)
    return;
  Backport again = start(backport.plan);
  fail_on_error(again, [&] { again.plan.base = clone_.origin().fetch_branch(again.plan.target.branch); });
  prepare(again);
  deliver(again);
  if (again.delivery.awaiting_since) fail_on_error(again, [&] { publisher_of(again).await_checks(); });
  backport = std::move(again);
}

Results Pipeline::conclude(Backports& backports) {
  announce(backports);
  // Only now, so that CI works on all of them at once and nobody waits for a link.
  for (auto& backport : backports) {
    if (!backport.delivery.awaiting_since) continue;
    fail_on_error(backport, [&] { publisher_of(backport).await_checks(); });
    if (backport.delivery.is_behind) rebuild_on_tip(backport);
    backport.silent = false;  // The checks have changed its verdict.
  }
  announce(backports);
  if (!options_.hand_off.empty()) saved::write_hand_off(clone_, policy_, options_, backports);
  Results results;
  for (const auto& backport : backports) results.push_back(result_of(backport));
  return results;
}

Backport Pipeline::try_out(Plan plan) {
  Backport backport = start(std::move(plan));
  backport.is_trial = true;
  if (!backport.stop) fail_on_error(backport, [&] { make_candidate(backport, nullptr); });
  return backport;
}

Backport Pipeline::try_steps(Plan plan) {
  Backport backport = start(std::move(plan));
  LocalSteps steps = local_steps(backport.plan);
  backport.candidate = compose(context_of(backport), options_, backport.plan, &steps);
  backport.verification =
      verify(clone_.objects(), policy_, options_, backport.plan, *backport.candidate, steps);
  return backport;
}

pick::Context Pipeline::context_of(const Backport& backport) {
  return histories_.inform(
      context_for(clone_, policy_, options_, backport.plan.target.name, backport.plan.base.value(),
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
      if (sources == commits && other.target != backport.plan.target.name)
        others.insert(others.begin(), other);
    }
    append(others, find_other_backports(clone_, policy_, forge_(), outbox_.privacy(), context_of(backport),
                                        backport.plan));
    return found->emplace(std::move(others));
  };
  context.quotes_unpublished = [this, &backport](const git::Oid& before, const git::Oid& after) {
    return quotes_unpublished(clone_, outbox_.privacy(), backport.plan, before, after);
  };
  return context;
}

/// A downstream repository has an LFS store of its own, which lacks what the change added to the project's.
void Pipeline::fetch_for_downstream(const Candidate& candidate) {
  if (policy_.downstream_repo.empty() || !clone_.is_online()) return;
  const Composition& work = candidate.work;
  git::fetch_lfs_objects(clone_.repo(), clone_.origin().upstream_remote(), candidate.base,
                         candidate.has_conflicts()
                             ? clone_.objects().write_carrier(work.marked_tree, {work.head}, "conflicts")
                             : work.head);
}

/// The plan's name for the branch, or the nearest one that git can store.
void Pipeline::choose_branch(Plan& plan) {
  const std::string wanted = plan.branch;
  const bool reserved = wanted == plan.target.branch || wanted == policy_.source ||
                        wanted == clone_.origin().default_branch() || policy_.lists(wanted);
  if (reserved || !is_branch_name(wanted)) {
    throw Error(ErrorKind::policy, fmt::format("'{}' cannot be the name of a backport's branch", wanted),
                "Change `pull_request.branch` in the policy; the default is backport-{pr}-to-{target}.");
  }
  plan.branch = request::storable_name(wanted, request::push_remote(clone_, policy_, forge_()).branches());
  if (plan.branch != wanted) {
    plan.warnings.push_back(
        fmt::format("the name {} clashes with another branch, so {} is used", wanted, plan.branch));
  }
}

/// If the backport has an open pull request, it either goes on to rebuild that, or ends as `open`.
void Pipeline::look_for_open_pull(Backport& backport) {
  Plan& plan = backport.plan;
  request::BackportPulls pulls(clone_, policy_, *forge_());
  const auto [pull, warnings, free_branch] = pulls.find_open(plan, plan.branch);
  append(plan.warnings, warnings);
  if (!pull && std::exchange(plan.branch, free_branch) != free_branch) choose_branch(plan);
  if (!pull) return;
  plan.branch = pull->head;
  backport.existing = pull;
  backport.delivery.pull = PullLink{pull->number, pull->url, pull->draft};
  if (pulls.should_rebuild(*pull, plan, options_) ||
      (backport.has_published(pull->head_commit) && read_marker(pull->body)))
    return;
  if (backport.candidate && backport.candidate->by_person) {
    throw Error(ErrorKind::refused,
                fmt::format("#{} was opened for this backport in the meantime", pull->number),
                "Close it and run the same command again. `abort` drops a pause, and saves your work.");
  }
  if (backport.stop) return;
  backport.stop = Stop{Status::open};
  backport.candidate.reset();
  if (git::Oid::is_valid(pull->head_commit)) backport.delivery.head = git::Oid(pull->head_commit);
}

void Pipeline::consult_history(Backport& backport) {
  Plan& plan = backport.plan;
  if (plan.sources.empty()) return;
  plan = without_unwanted(histories_.of(plan.target), plan, options_.queued);
  backport.stop = plan.stop;
}

/// Composes, brings in prerequisites and the resolver as the options allow, and reviews what came of it.
void Pipeline::make_candidate(Backport& backport, StepSource* steps) {
  auto& candidate = backport.candidate;
  const auto context = [&] { return steps != nullptr ? reusing_context_of(backport) : context_of(backport); };
  if (!candidate) candidate = compose(context(), options_, backport.plan, steps);
  // A prerequisite can conflict, or use a missing name, in its turn.
  constexpr int most_rounds = 5;
  for (int round = 0; round < most_rounds && options_.prerequisites == Prerequisites::include; ++round) {
    Changes needed = find_prerequisites(
        backport, review(context_of(backport), backport.plan, *candidate, candidate->work.head).missing);
    if (needed.empty()) break;
    backport.plan = with_prerequisites(clone_, policy_, backport.plan, needed);
    candidate = compose(context(), options_, backport.plan, steps);
  }
  if (steps != nullptr && !options_.no_steps && !policy_.resolve.command.empty())
    candidate = run_resolver(context(), *candidate, *steps);
  if (candidate->has_conflicts())
    candidate->work.marked_tree = name_in_markers(clone_.objects(), candidate->work, backport.plan.sources);

  const auto missing = review_files(backport);
  if (options_.prerequisites == Prerequisites::find)
    backport.remarks.lacking = find_prerequisites(backport, missing);
}

/// The earlier changes after which the commit that conflicts would apply, or that define what is `missing`.
Changes Pipeline::find_prerequisites(Backport& backport, const std::vector<concerns::MissingName>& missing) {
  Changes changes;
  for (const auto& id :
       search_prerequisites(context_of(backport), histories_.of(backport.plan.target), backport.plan,
                            *backport.candidate, missing, backport.remarks.warnings)) {
    changes.push_back(
        request::ChangeReader(clone_, forge_()).with_pull(change_of_commit(clone_.objects().commit(id))));
  }
  if (!missing.empty()) pick::sort_by_landing(clone_.repo(), clone_.origin(), changes);
  return changes;
}

/// Puts a review of the files as they are now in the place of any earlier one, and stops a backport that
/// changes nothing. Returns the names that it uses and the target lacks.
std::vector<concerns::MissingName> Pipeline::review_files(Backport& backport) {
  const Plan& plan = backport.plan;
  const Candidate& candidate = backport.candidate.value();
  if (plan.sources.empty()) return {};
  const git::Objects& objects = clone_.objects();
  const Review found = review(context_of(backport), plan, candidate,
                              backport.verification ? backport.verification->head : candidate.work.head);
  const bool changes_nothing =
      candidate.work.held.empty() && objects.tree_of(candidate.work.head) == objects.tree_of(candidate.base);
  const Applied applied = candidate.has_conflicts() ? Applied::conflicts
                          : changes_nothing         ? Applied::changes_nothing
                                                    : Applied::changes_files;
  const Verdicts verdicts =
      verdicts_on(histories_.of(plan.target), plan.target.name, plan.sources, applied, policy_.source);

  Remarks& remarks = backport.remarks;
  remarks.concerns = found.concerns;
  if (forge_() != nullptr) {
    append(remarks.concerns, check_closed_pulls(objects, *forge_(), plan.sources));
    append(remarks.concerns, check_open_exclusions(clone_, policy_, *forge_(), plan));
  }
  append(remarks.concerns, verdicts.concerns);
  append(remarks.warnings, verdicts.warnings);
  remarks.reproduce = candidate.has_conflicts() ? request::reproduce_command(settings_, options_, plan) : "";
  remarks.is_empty = verdicts.is_empty;
  if (applied == Applied::changes_nothing)
    backport.stop = stop_for_no_change(objects, plan, candidate, remarks.concerns, verdicts.denies_present);
  return found.missing;
}

void Pipeline::wait_for_prerequisites(Backport& backport) {
  if (backport.plan.operation != Operation::pick ||
      (backport.status() != Status::resolved && backport.remarks.lacking.empty()))
    return;
  const auto wait = find_wait(context_of(backport), histories_.of(backport.plan.target), *forge_(), backport);
  if (!wait) return;
  backport.stop = Stop{Status::waiting};
  backport.candidate.reset();
  backport.remarks = {.lacking = wait->needed, .warnings = wait->reasons};
}

/// Lets the policy's repair command finish a backport that conflicts, or that turns out to fail a step.
void Pipeline::repair(Backport& backport, StepSource& steps) {
  if (!options_.repair || options_.no_steps || policy_.repair.command.empty() ||
      backport.plan.operation != Operation::pick)
    return;
  if (const Strings unpublished =
          options_.allow_unpublished ? Strings() : outbox_.privacy().unpublished_among(backport.plan.sources);
      !unpublished.empty()) {
    backport.remarks.warnings.push_back(
        fmt::format("repair is off, because {} is on no remote branch and an agent has the network; "
                    "--allow-unpublished turns it on",
                    summarise(unpublished)));
    return;
  }
  const StepSource::Repaired repaired = steps.repair(reusing_context_of(backport), backport);
  if (backport.candidate->has_conflicts() && !repaired.candidate.has_conflicts()) {
    Strings lacking;
    for (const auto& change : std::exchange(backport.remarks.lacking, {}))
      lacking.push_back(change.reference());
    if (!lacking.empty())
      backport.remarks.warnings.push_back("it was adapted to do without " + summarise(lacking));
  }
  backport.candidate = repaired.candidate;
  backport.verification = repaired.verification;
  backport.repair = repaired.report;
  backport.repair_failures = repaired.failures;
}

void Pipeline::pause_backport(Backport& backport) {
  Delivery& delivery = backport.delivery;
  const saved::PauseFolder folder = saved::pause_folder(clone_.repo(), backport.plan.branch);
  append(delivery.warnings,
         saved::pause(clone_.repo(), saved::record_of(backport, policy_, settings_, options_),
                      backport.resumed, outbox_.privacy().unpublished_among(backport.plan.sources).empty()));
  delivery.worktree = folder.worktree();
  warn_on_error(delivery.warnings, "write the brief", [&] {
    const pick::Context context = context_of(backport);
    if (!fs::exists(folder.brief()))
      write_file(folder.brief(), repair::write_brief(context, situation_of(context, backport)));
    delivery.brief = folder.brief();
  });
}

void Pipeline::keep_in_clone(Backport& backport) {
  const Candidate& candidate = backport.candidate.value();
  backport.delivery.head =
      outbox_
          .send({publish::KeepBranch{backport.plan.branch, candidate.base, backport.head().value(),
                                     candidate.by_person,
                                     backport.resumed ? backport.resumed->published : git::Oids()}})
          .head;
  if (backport.delivery.head && backport.plan.operation == Operation::pick)
    saved::save_record(saved::local_folder(clone_.repo(), backport.plan.branch),
                       saved::record_of(backport, policy_, settings_, options_));
}

LocalSteps Pipeline::local_steps(const Plan& plan, const std::optional<policy::MatrixEntry>& entry) {
  return {clone_, policy_, settings_, options_, plan, entry};
}

RemoteSteps Pipeline::remote_steps(const Target& target) {
  return {forge_()->downstream(), outbox_, clone_.progress(), policy_.branch(target.name),
          settings_.environment};
}

Publisher Pipeline::publisher_of(Backport& backport) {
  return {clone_,    policy_,
          *forge_(), outbox_,
          options_,  remote_steps(backport.plan.target),
          backport,  [this, &backport] { catch_up(backport); }};
}

}  // namespace backhaul::backport
