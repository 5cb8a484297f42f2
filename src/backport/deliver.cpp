#include "backport/deliver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backport/compose.hpp"
#include "backport/prove.hpp"
#include "backport/verify.hpp"
#include "forge/failure.hpp"
#include "publish/description.hpp"
#include "publish/metadata.hpp"
#include "publish/pull_writes.hpp"
#include "report/markdown.hpp"
#include "request/destination.hpp"
#include "request/pulls.hpp"

namespace backhaul::backport {

Publisher::Publisher(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                     publish::Outbox& outbox, const Options& options, RemoteSteps ci, Backport& backport,
                     std::function<void()> catch_up)
    : clone_(clone),
      policy_(policy),
      source_forge_(forge),
      forge_(forge.downstream()),
      outbox_(outbox),
      options_(options),
      backport_(backport),
      plan_(backport.plan),
      delivery_(backport.delivery),
      catch_up_(std::move(catch_up)),
      ci_(std::move(ci)) {
  // A dispatched workflow or a comment such as `/ok to test` would run an agent's code on the runners.
  if (backport.verification && has_repair(backport.candidate->work.resolutions) &&
      !policy.repair.send_to_runners)
    ci_.withhold(*backport.verification, repair_not_sent);
}

void Publisher::publish() {
  catch_up_();
  if (backport_.stop) return hold_existing();
  auto existing = reread(backport_.existing);
  if (ends_by_merge(existing)) return;
  if (existing) {
    const Marker marker = read_marker(existing->body).value_or(Marker());
    delivery_.is_held_by_person =
        marker.had_auto_merge && !marker.auto_merge && !forge_.has_auto_merge(*existing);
    withdraw_proof(*existing);
    // Nothing can be pushed to a pull request that is queued. It gets its auto-merge again afterwards.
    const Marker next = publish::marker_for(backport_, readiness());
    if ((marker.base != next.base || marker.commits != next.commits) && forge_.is_in_merge_queue(*existing)) {
      outbox_.send({publish::DisableAutoMerge{*existing}});
      existing->auto_merge = false;
    }
  }
  push();
  if (ci_.run_workflows(backport_)) {
    catch_up_();
    const bool is_drafted = !backport_.stop && policy_.pull_request.on_failure == policy::Fallback::draft;
    if (!backport_.can_proceed() && !existing && !is_drafted) {
      append(delivery_.warnings, outbox_.try_to_send({publish::DeleteBranch{plan_.branch, *delivery_.head}}));
      return;
    }
  }
  const auto latest = reread(existing);
  if (ends_by_merge(latest)) return;
  finish(latest ? update(*latest) : open());
  if (backport_.status() == Status::open) return;
  if ((ci_.request_checks(backport_) || delivery_.is_ours_to_merge) && !outbox_.is_dry_run()) {
    delivery_.awaiting_since = std::chrono::steady_clock::now();
  } else {
    report_readiness();
  }
}

void Publisher::await_checks() {
  const bool has_new_results = ci_.await_checks(backport_, delivery_.awaiting_since.value());
  // The token may have expired during the wait.
  warn_on_error(delivery_.warnings, "update the pull request after the wait", [&] {
    if (has_new_results) {
      const auto pull = update_after_wait();
      if (!pull) return;
      finish(*pull);
    }
    if (delivery_.is_ours_to_merge) merge_after_ci();
    report_readiness();
  });
}

/// Absent if someone has closed it, pushed to it or taken it over during the wait.
std::optional<PullRequest> Publisher::update_after_wait() {
  catch_up_();
  const PullRequest pull = forge_.get_pull(delivery_.pull->number);
  if (!pull.open || pull.base != plan_.target.branch || pull.head_commit != delivery_.head->hex() ||
      !read_marker(pull.body))
    return std::nullopt;
  return update(pull);
}

/// Does what auto-merge would, on a branch that requires no check. The marker goes on asking for that until
/// it is done, so that a later run tries again.
void Publisher::merge_after_ci() {
  std::string why_not;
  try {
    why_not = ci_.await_all(clone_, backport_);
    if (why_not.empty()) why_not = merge();
  } catch (const Error& error) {
    why_not = fmt::format("{}. {}", error.what(), error.hint());
  }
  if (!why_not.empty()) delivery_.warnings.push_back("it is not merged yet: " + why_not);
}

/// Says why not, if it is left open.
std::string Publisher::merge() {
  const auto pull = update_after_wait();
  const publish::Readiness now = readiness();
  if (!now.auto_merge) return now.held_back;
  if (!pull || pull->draft) return "someone has changed it meanwhile";
  if (forge_.has_changes_requested(pull->number)) return "a reviewer has asked for changes";
  clone_.origin().reread(plan_.target.branch);
  delivery_.is_behind = clone_.origin().tip(plan_.target.branch) != backport_.candidate->base;
  if (delivery_.is_behind)
    return plan_.target.name +
           " has moved, so the merge would not be what was tested. Another run for it tries again";
  const publish::Receipt receipt = outbox_.send(
      {publish::MergePull{*pull, policy_.pull_request.auto_merge, *delivery_.head, now.proof.value()}});
  if (receipt.auto_merge == forge::AutoMergeAnswer::unstable)
    return forge_.capabilities().name + " says that one of its checks has not passed";
  delivery_.is_ours_to_merge = false;
  delivery_.pull->merged = receipt.merged == forge::Merged::directly;
  delivery_.pull->auto_merge = !delivery_.pull->merged;
  if (delivery_.pull->auto_merge) copy_metadata(*pull, false);
  if (delivery_.pull->merged) check_what_was_merged();
  return "";
}

/// No forge takes the target's tip as a condition of a merge, so it can move in the moment before.
void Publisher::check_what_was_merged() {
  warn_on_error(delivery_.warnings, "compare the merge with what was tested", [&] {
    const git::Oid merged(forge_.get_pull(delivery_.pull->number).merge_commit);
    clone_.origin().fetch({merged});
    if (clone_.objects().tree_of(merged) == clone_.objects().tree_of(*delivery_.head)) return;
    delivery_.warnings.push_back(
        fmt::format("{} moved in the moment of the merge, so its files are not those that were tested. Run "
                    "`backhaul verify --to {}`",
                    plan_.target.name, shell_quote(plan_.target.name)));
  });
}

void Publisher::finish_existing() {
  const PullRequest& pull = backport_.existing.value();
  if (const auto writes = publish::stale_auto_merge_writes(source_forge_, policy_, pull); !writes.empty()) {
    outbox_.send(writes);
    delivery_.warnings.emplace_back(publish::auto_merge_was_stale);
  } else if (const auto marker = read_marker(pull.body); marker && marker->needs_metadata) {
    // The list of pull requests was read a while ago, and a person may have edited this one since.
    warn_on_error(delivery_.warnings, "copy the metadata", [&] {
      append(delivery_.warnings, outbox_
                                     .send(publish::metadata_writes(source_forge_, policy_, plan_.sources,
                                                                    forge_.get_pull(pull.number)))
                                     .warnings);
    });
  }
  warn_on_error(delivery_.warnings, "update the description",
                [&] { outbox_.send(publish::stale_verdict_writes(forge_, pull)); });
}

void Publisher::hold_existing() {
  if (!backport_.existing) return;
  const bool has_auto_merge = forge_.has_auto_merge(*backport_.existing);
  // A draft that is untested already goes on saying why, and how to settle its conflicts.
  const bool loses_verdict =
      backport_.needs_person() && report::claims_tests_passed(backport_.existing->body);
  if (!has_auto_merge && !loses_verdict) return;
  const PullRequest pull = forge_.get_pull(backport_.existing->number);
  std::string body = pull.body;
  if (has_auto_merge) {
    outbox_.send({publish::DisableAutoMerge{pull}});
    delivery_.warnings.push_back(fmt::format("auto-merge of #{} was turned off", pull.number));
    if (auto marker = read_marker(body); marker && std::exchange(marker->had_auto_merge, false))
      body = with_marker(body, *marker);
  }
  // Another run may have rebuilt it meanwhile.
  if (loses_verdict && pull.open && pull.head_commit == backport_.existing->head_commit) {
    body = publish::without_verdict(
        body,
        fmt::format("when it was made again on {}, {}", plan_.base.value().brief(),
                    backport_.status() == Status::conflict ? "it had conflicts" : "a step failed"),
        forge_.capabilities().max_body);
  }
  if (body != pull.body) outbox_.send({publish::SetBody{pull, body}});
}

publish::Readiness Publisher::readiness() const {
  if (backport_.status() == Status::skipped) return {.held_back = backport_.stop->reason, .draft = true};
  if (!backport_.unwanted.empty()) return {.held_back = backport_.unwanted, .draft = true};
  const Composition& work = backport_.candidate->work;
  const policy::Branch branch = policy_.branch(plan_.target.name);
  const Proved proved =
      work.conflicts.empty()
          ? prove(branch.steps, policy_.pull_request.require, backport_.verification.value())
          : Proved{.why_not =
                       git::has_markers(work.conflicts) ? "it has conflict markers" : "it has conflicts"};
  return publish::readiness_of(policy_.pull_request, branch, backport_, proved.proof, proved.why_not,
                               options_.draft);
}

/// People go on working on a pull request while its rebuild is being tested.
std::optional<PullRequest> Publisher::reread(const std::optional<PullRequest>& earlier) {
  if (!earlier) return std::nullopt;
  const Marker marker = read_marker(backport_.existing->body).value();
  const bool adds_nothing = plan_.operation == Operation::pick && !backport_.candidate->by_person &&
                            !marker.unfinished &&
                            marker.commits == publish::marker_for(backport_, readiness()).commits;
  PullRequest pull = forge_.get_pull(earlier->number);
  if (pull.base == plan_.target.branch && (pull.open || (pull.merged && adds_nothing))) return pull;
  throw Error(
      ErrorKind::refused,
      fmt::format("#{} was merged, closed or given another base while it was being rebuilt", pull.number),
      "If the backport is still wanted, run the same command again.");
}

/// A merge makes the rebuild needless, which is no failure.
bool Publisher::ends_by_merge(const std::optional<PullRequest>& pull) {
  if (!pull || !pull->merged) return false;
  backport_.stop = {Status::skipped, fmt::format("#{} was merged while it was being rebuilt", pull->number)};
  delivery_.head.reset();
  return true;
}

/// Whether replacing `tip` loses nobody's work.
bool Publisher::is_replaceable(const git::Oid& tip) {
  if (backport_.existing) return backport_.existing->head_commit == tip.hex();
  if (backport_.has_published(tip.hex())) return true;
  const auto pulls = request::BackportPulls(clone_, policy_, forge_).from_branch(plan_.branch, plan_.target);
  // With no {target} in the branch's template, it may be another target's backport.
  if (std::ranges::any_of(pulls,
                          [&](const auto& pull) { return pull.open && pull.base != plan_.target.branch; })) {
    throw Error(ErrorKind::refused,
                fmt::format("the branch {} belongs to a pull request into another branch", plan_.branch),
                "Close that pull request or change its base. If this happens for every target, put {target} "
                "in `pull_request.branch`.");
  }
  if (std::ranges::any_of(
          pulls, [&](const auto& pull) { return is_untouched(pull) && pull.head_commit == tip.hex(); }))
    return true;
  const Candidate& candidate = *backport_.candidate;
  request::push_remote(clone_, policy_, &forge_).fetch({tip}, 2);
  return pick::is_reproducible(
      context_for(clone_, policy_, options_, plan_.target.name, candidate.base, candidate.regenerated), tip,
      commits_of(plan_.sources));
}

/// Being ready, and auto-merge, must not outlive the proof that they were given for.
void Publisher::withdraw_proof(PullRequest& pull) {
  const publish::Readiness now = readiness();
  if (!now.auto_merge && forge_.has_auto_merge(pull)) outbox_.send({publish::DisableAutoMerge{pull}});
  pull.auto_merge = pull.auto_merge && now.auto_merge;
  if (now.proof || pull.draft) return;
  const Strings failures = outbox_.try_to_send({publish::MakeDraft{pull}});
  append(delivery_.warnings, failures);
  pull.draft = made_draft_ = failures.empty();
}

void Publisher::push() {
  const git::Oid head = backport_.head().value();
  const auto tip = request::push_remote(clone_, policy_, &forge_).tip(plan_.branch);
  try {
    const publish::Receipt receipt = outbox_.send(
        {publish::PushBranch{plan_.branch, plan_.target, *plan_.base, head, plan_.sources,
                             options_.allow_unpublished, tip, tip && tip != head && is_replaceable(*tip)}});
    delivery_.head = receipt.head.value_or(head);
    append(delivery_.warnings, receipt.warnings);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::git && dynamic_cast<const git::HookRefusal*>(&error) == nullptr) throw;
    const Strings failures = outbox_.try_to_send({publish::KeepBranch{plan_.branch, *plan_.base, head}});
    append(delivery_.warnings,
           failures.empty() ? Strings{"the prepared work is on the local branch " + plan_.branch} : failures);
    throw;
  }
}

PullRequest Publisher::open() {
  const publish::OpenPull write = publish::PullWrites(source_forge_, policy_, backport_, readiness())
                                      .open(request::push_repository(clone_, policy_, forge_));
  const auto opened = outbox_.send({write}).opened;
  if (!opened) return {.body = write.wanted.body};  // A dry run.
  const PullRequest& pull = opened->pull;
  delivery_.pull = PullLink{pull.number, pull.url, pull.draft, opened->created};
  append(delivery_.warnings, opened->warnings);
  if (!opened->created && backport_.can_proceed()) backport_.stop = Stop{Status::open};
  return pull;
}

PullRequest Publisher::update(PullRequest pull) {
  withdraw_proof(pull);
  const bool is_our_draft = made_draft_ || read_marker(pull.body).value_or(Marker()).unfinished;
  outbox_.send(
      publish::PullWrites(source_forge_, policy_, backport_, readiness()).update(pull, is_our_draft));
  delivery_.pull->draft = pull.draft;
  return pull;
}

void Publisher::finish(const PullRequest& pull) {
  delivery_.is_ours_to_merge = false;
  bool may_work_later = false;
  try {
    const auto writes = publish::PullWrites(source_forge_, policy_, backport_, readiness()).auto_merge(pull);
    delivery_.is_ours_to_merge = outbox_.send(writes).auto_merge != forge::AutoMergeAnswer::accepted;
    if (!writes.empty() && delivery_.pull) delivery_.pull->auto_merge = !delivery_.is_ours_to_merge;
  } catch (const Error& error) {
    delivery_.warnings.push_back(fmt::format("could not turn on auto-merge: {}", error.what()));
    may_work_later = has({ErrorKind::outage, ErrorKind::rate_limit}, error.kind());
  }
  copy_metadata(pull, delivery_.is_ours_to_merge || may_work_later);
}

void Publisher::copy_metadata(const PullRequest& pull, bool keeps_auto_merge) {
  warn_on_error(delivery_.warnings, "copy the metadata", [&] {
    const auto writes =
        publish::metadata_writes(source_forge_, policy_, plan_.sources, pull, keeps_auto_merge);
    append(delivery_.warnings, outbox_.send(writes).warnings);
  });
}

void Publisher::report_readiness() {
  if (!backport_.can_proceed()) return;
  const publish::Readiness now = readiness();
  if (now.auto_merge && policy_.branch(plan_.target.name).steps.verify.empty())
    delivery_.warnings.emplace_back(
        "auto-merge is on although no verify step has tested this; the policy has none");
  if (!now.why_no_auto_merge.empty())
    delivery_.warnings.push_back("auto-merge is off because " + now.why_no_auto_merge);
  if (!now.proof && delivery_.pull) {
    delivery_.warnings.push_back(fmt::format(
        "{} because {}", delivery_.pull->draft ? "it is a draft" : "do not merge it yet,", now.held_back));
  }
  if (backport_.existing && backport_.existing->head_commit == delivery_.head->hex() &&
      !delivery_.pull->merged)
    backport_.stop = Stop{Status::open};
}

}  // namespace backhaul::backport
