#include "backport/publish.hpp"

#include <fmt/format.h>

#include "backport/branch.hpp"
#include "backport/compose.hpp"
#include "backport/description.hpp"
#include "backport/histories.hpp"
#include "backport/prove.hpp"
#include "backport/remote_steps.hpp"
#include "backport/signing.hpp"
#include "forge/failure.hpp"
#include "report/escape.hpp"
#include "request/destination.hpp"
#include "request/pulls.hpp"

namespace backhaul::backport {
namespace {

/// Brings one backport's branch and pull request in line with its result.
class Publisher {
public:
  Publisher(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, const Options& options,
            const Backport& backport, const Environment& environment, Result& result)
      : clone_(clone),
        policy_(policy),
        source_forge_(forge),
        forge_(forge.downstream()),
        options_(options),
        backport_(backport),
        result_(result),
        ci_(forge_, clone.progress(), policy.branch(result.target), environment) {}

  /// Returns whether there are checks to wait for.
  bool publish(const std::function<void()>& require_base) {
    hold_back_repair();
    require_base();
    const auto existing = reread(backport_.existing);
    if (ends_by_merge(existing)) return false;
    // Auto-merge must not outlive the commits that it was turned on for.
    if (existing && !readiness().auto_merge && forge_.has_auto_merge(*existing))
      forge_.disable_auto_merge(*existing);
    push();
    if (ci_.run_workflows(result_)) {
      if (!result_.can_proceed() && !existing && policy_.pull_request.on_failure == policy::Fallback::stop) {
        warn_on_error(result_.warnings, "delete the branch", [&] {
          request::push_remote(clone_, policy_, &forge_).push(result_.branch, std::nullopt, result_.head);
        });
        return false;
      }
      require_base();
    }
    const auto latest = reread(existing);
    if (ends_by_merge(latest)) return false;
    const PullRequest pull = latest ? rewrite(*latest) : open();
    finish(pull);
    if (result_.status == Status::open) return false;
    if (ci_.request_checks(result_)) return true;
    report_readiness();
    return false;
  }

  void await_checks(const std::function<void()>& require_base) {
    hold_back_repair();
    ci_.await_checks(result_, *backport_.awaiting_since);
    // The token may have expired during the wait.
    warn_on_error(result_.warnings, "update the pull request after the wait", [&] {
      require_base();
      // Someone may have pushed to it, or edited it, during the wait.
      const PullRequest pull = forge_.get_pull(result_.pull_request->number);
      auto marker = read_marker(pull.body);
      if (!pull.open || pull.head_commit != result_.head->hex() || !marker) return;
      marker->unfinished = readiness().held_back.has_value();
      marker->auto_merge = readiness().auto_merge && !forge_.has_auto_merge(pull);
      finish(update(pull, *marker));
      report_readiness();
    });
  }

private:
  [[nodiscard]] Readiness readiness() const {
    return readiness_of(policy_, options_, result_, backport_.candidate->by_person);
  }

  [[nodiscard]] std::string body(const Marker& marker, bool is_draft) const {
    const std::string text =
        body_for(backport_.plan, result_, readiness(), marker, is_draft, forge_.capabilities().max_body);
    return policy_.downstream_repo.empty() ? text
                                           : report::md_qualified(text, source_forge_.site().repository);
  }

  /// A dispatched workflow or a comment such as `/ok to test` would run an agent's code on the runners.
  void hold_back_repair() {
    if (!has_repair(result_.resolutions) || policy_.repair.send_to_runners) return;
    ci_.withhold(result_, repair_not_sent);
  }

  /// People go on working on a pull request while its rebuild is being tested.
  std::optional<PullRequest> reread(const std::optional<PullRequest>& earlier) {
    if (!earlier) return std::nullopt;
    PullRequest pull = forge_.get_pull(earlier->number);
    if (pull.base == result_.target && (pull.open || (pull.merged && adds_nothing()))) return pull;
    throw Error(
        ErrorKind::refused,
        fmt::format("#{} was merged, closed or given another base while it was being rebuilt", pull.number),
        "If the backport is still wanted, run the same command again.");
  }

  /// Whether the rebuild has only the changes that its pull request had in full.
  [[nodiscard]] bool adds_nothing() const {
    const Marker earlier = read_marker(backport_.existing->body).value();
    return backport_.plan.operation == Operation::pick && !backport_.candidate->by_person &&
           !earlier.unfinished && earlier.commits == marker_for(backport_, result_, readiness()).commits;
  }

  /// A merge makes the rebuild needless, which is no failure.
  bool ends_by_merge(const std::optional<PullRequest>& pull) {
    if (!pull || !pull->merged) return false;
    result_.status = Status::skipped;
    result_.head.reset();
    result_.warnings.push_back(fmt::format("#{} was merged while it was being rebuilt", pull->number));
    return true;
  }

  void finish(const PullRequest& pull) {
    for (const auto& warning : finish_pull(source_forge_, policy_, result_.sources, pull))
      add_once(result_.warnings, warning);
  }

  /// Whether replacing `tip` loses nobody's work.
  bool is_ours(const git::Oid& tip) {
    if (backport_.existing) return backport_.existing->head_commit == tip.hex();
    if (backport_.has_published(tip.hex())) return true;
    const auto pulls =
        request::BackportPulls(clone_, policy_, forge_).from_branch(result_.branch, result_.target);
    // With no {target} in the branch's template, it may be another target's backport.
    if (std::any_of(pulls.begin(), pulls.end(),
                    [&](const auto& pull) { return pull.open && pull.base != result_.target; })) {
      throw Error(ErrorKind::refused,
                  fmt::format("the branch {} belongs to a pull request into another branch", result_.branch),
                  "Put {target} in `pull_request.branch`.");
    }
    const Candidate& candidate = *backport_.candidate;
    Histories histories(clone_, policy_, static_cast<forge::Forge*>(nullptr));
    return std::any_of(
               pulls.begin(), pulls.end(),
               [&](const auto& pull) { return is_untouched(pull) && pull.head_commit == tip.hex(); }) ||
           pick::is_reproducible(histories.inform(context_for(clone_, policy_, options_, result_.target,
                                                              candidate.base, candidate.regenerated),
                                                  result_.sources),
                                 tip, commits_of(result_.sources));
  }

  void push() {
    const git::Repository& repo = clone_.repo();
    const Signed commits =
        sign_for_target(clone_, policy_, forge_, result_.target, *result_.base, *result_.head);
    result_.head = commits.head;
    append(result_.warnings, commits.warnings);
    clone_.progress().tick("pushing " + result_.branch);
    try {
      result_.head = push_branch(
          repo, request::push_remote(clone_, policy_, &forge_),
          {result_.branch, *result_.base, *result_.head, [&](const git::Oid& tip) { return is_ours(tip); }});
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::git) throw;
      warn_on_error(result_.warnings, "keep the work", [&] {
        keep_locally(repo, result_.branch, *result_.base, *result_.head, Author::backhaul);
        result_.warnings.push_back(
            fmt::format("the prepared work is on the local branch {}", result_.branch));
      });
      throw;
    }
    clone_.progress().tick("");
  }

  PullRequest open() {
    Marker marker = marker_for(backport_, result_, readiness());
    marker.auto_merge = readiness().auto_merge;
    marker.needs_metadata = marker.needs_review || has_metadata(policy_, result_.sources);
    const auto ask_for = [&](bool draft) {
      return forge_.open_pull({backport_.plan.title, body(marker, draft), result_.target, result_.branch,
                               request::push_repository(clone_, policy_, forge_), draft});
    };
    const bool wants_draft = readiness().draft;
    forge::OpenedPull opened;
    try {
      opened = ask_for(wants_draft);
    } catch (const forge::DraftsUnsupported&) {
      // Work that is known to be broken is only ever offered as a draft.
      if (!result_.can_proceed()) throw;
      opened = ask_for(false);
    }
    PullRequest& pull = opened.pull;
    result_.pull_request = PullLink{pull.number, pull.url, pull.draft, opened.created};
    append(result_.warnings, opened.warnings);
    if (!opened.created && result_.can_proceed()) result_.status = Status::open;
    if (opened.created && wants_draft && !pull.draft) do_without_draft(pull, marker);
    forge_.remember(pull);
    return pull;
  }

  /// The forge refused a draft, or opened an ordinary pull request in its place.
  void do_without_draft(PullRequest& pull, const Marker& marker) {
    if (!result_.can_proceed()) {
      forge_.close_pull(pull);
      throw Error(
          ErrorKind::refused,
          fmt::format("#{} did not open as a draft and must not be merged, so it was closed", pull.number),
          "This repository has no draft pull requests. Set `on_conflict` and `on_failure` to stop.");
    }
    result_.warnings.emplace_back("this repository has no draft pull requests, so it is an ordinary one");
    pull = update_body(pull, marker);
  }

  PullRequest rewrite(const PullRequest& pull) {
    Marker marker = marker_for(backport_, result_, readiness());
    const Marker earlier = read_marker(backport_.existing->body).value();
    const bool grew = earlier.commits != marker.commits;
    marker.auto_merge = readiness().auto_merge && earlier.head != marker.head;
    marker.needs_metadata = ((grew || earlier.needs_metadata) && has_metadata(policy_, result_.sources)) ||
                            (marker.needs_review && (earlier.needs_metadata || !earlier.needs_review));
    if (grew) forge_.set_title(pull, backport_.plan.title);
    return update(pull, marker);
  }

  /// A draft that a person chose stays one.
  PullRequest update(PullRequest pull, const Marker& marker) {
    const auto before = read_marker(pull.body);
    if (readiness().held_back && !pull.draft) {
      warn_on_error(result_.warnings, "make it a draft", [&] {
        forge_.set_draft(pull, true);
        pull.draft = true;
      });
    } else if (!readiness().draft && pull.draft && before && before->unfinished) {
      forge_.set_draft(pull, false);
      pull.draft = false;
    }
    result_.pull_request->draft = pull.draft;
    return update_body(pull, marker);
  }

  PullRequest update_body(PullRequest pull, const Marker& marker) {
    const std::string edited = keep_edits(pull.body, body(marker, pull.draft));
    if (edited != pull.body) forge_.set_body(pull, edited);
    pull.body = edited;
    return pull;
  }

  void report_readiness() {
    if (!result_.can_proceed()) return;
    if (const std::string note = readiness().auto_merge_note; !note.empty()) add_once(result_.warnings, note);
    if (const auto why = readiness().held_back) {
      result_.warnings.push_back(fmt::format(
          "{} because {}", result_.pull_request->draft ? "it is a draft" : "do not merge it yet,", *why));
    }
    if (backport_.existing && backport_.existing->head_commit == result_.head->hex())
      result_.status = Status::open;
  }

  git::Clone& clone_;
  const policy::Policy& policy_;
  forge::Forge& source_forge_;
  forge::Forge& forge_;  ///< Of the repository that gets the pull request.
  const Options& options_;
  const Backport& backport_;
  Result& result_;
  RemoteSteps ci_;
};

}  // namespace

Published publish(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                  const Options& options, const Backport& backport, const Environment& environment,
                  const std::function<void()>& require_base) {
  Published published{backport.result};
  Result& result = published.result;
  const Candidate& candidate = backport.candidate.value();
  if (result.status == Status::present && backport.existing)
    result.warnings.push_back(
        fmt::format("#{} is no longer needed and can be closed", backport.existing->number));

  const auto is_drafted = [&](Status status, policy::Fallback fallback) {
    return result.status == status && fallback == policy::Fallback::draft && forge != nullptr;
  };
  if (is_drafted(Status::conflict, policy.pull_request.on_conflict)) {
    const std::string subject = clone.objects().commit(candidate.work.remaining[0]).subject();
    result.head = pick::commit_own_work(clone.repo(), candidate.work.head, candidate.work.marked_tree,
                                        "Unresolved conflicts: " + subject, candidate.work.signoff);
  } else if (!result.can_proceed() &&
             !(is_drafted(Status::failed, policy.pull_request.on_failure) && result.head)) {
    return published;
  }

  fail_on_error(result, [&] {
    if (options.dry_run) {
      result.warnings.emplace_back("this was a dry run: no branch was made and nothing was published");
    } else if (forge == nullptr) {
      result.head = keep_locally(clone.repo(), result.branch, candidate.base, *result.head,
                                 candidate.by_person ? Author::person : Author::backhaul,
                                 backport.resumed ? backport.resumed->published : git::Oids());
    } else {
      published.awaits_checks =
          Publisher(clone, policy, *forge, options, backport, environment, result).publish(require_base);
    }
  });
  return published;
}

Result await_checks(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                    const Options& options, const Backport& backport, const Environment& environment,
                    const std::function<void()>& require_base) {
  Result result = backport.result;
  Publisher(clone, policy, forge, options, backport, environment, result).await_checks(require_base);
  return result;
}

}  // namespace backhaul::backport
