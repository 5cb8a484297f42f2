#include "pipeline/publish_stage.hpp"

#include <fmt/format.h>

#include "model/marker.hpp"
#include "pipeline/existing.hpp"
#include "pipeline/remote_steps.hpp"
#include "pipeline/standing.hpp"
#include "publish/branch.hpp"
#include "publish/metadata.hpp"
#include "report/markdown.hpp"

namespace backhaul::pipeline {
namespace {

/// Runs something whose failure leaves the backport usable.
void try_to(Job& job, std::string_view what, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    job.result.warnings.push_back(fmt::format("could not {}: {}", what, error.what()));
  }
}

Marker marker_of(const Job& job, const Standing& standing) {
  Marker marker{.command = job.command,
                .target = job.result.target,
                .base = job.result.base->hex(),
                .head = job.result.head->hex(),
                .by_person = job.by_person,
                .unfinished = standing.held_back.has_value(),
                .signoff = job.work.signoff};
  for (const auto& source : job.result.sources) {
    if (source.pr) marker.prs.push_back(*source.pr);
    for (const auto& commit : source.commits) marker.commits.push_back(commit.hex());
  }
  // The first one is in the draft, with its conflict markers.
  for (size_t i = 1; i < job.result.unpicked.size(); ++i)
    marker.unpicked.push_back(job.result.unpicked[i].hex());
  const auto& resolutions = job.result.resolutions;
  marker.needs_review =
      std::any_of(resolutions.begin(), resolutions.end(), [](const auto& one) { return one.needs_review; });
  return marker;
}

std::string body_of(const Job& job, const Standing& standing, const Marker& marker) {
  const size_t room = 60000 - std::min<size_t>(with_marker("", marker).size(), 30000);
  const std::string_view opening = truncate(job.opening, room * 2 / 3);
  std::string details =
      standing.held_back ? fmt::format("**This is a draft because {}.**\n", *standing.held_back) : "";
  details += report::markdown_details(job.result, room - opening.size() - details.size());
  return make_body(opening, details, marker);
}

/// Whether replacing `tip` loses nobody's work.
bool is_ours(Session& session, const Options& options, const Job& job, const git::Oid& tip) {
  if (job.existing) return job.existing->head_commit == tip.hex();
  const auto pulls = pulls_from_branch(session, job);
  // With no {target} in the branch's template, it may be another target's backport.
  if (std::any_of(pulls.begin(), pulls.end(),
                  [&](const auto& pull) { return pull.open && pull.base != job.result.target; })) {
    throw Error(ErrorKind::refused,
                fmt::format("the branch {} belongs to a pull request into another branch", job.result.branch),
                "Put {target} in `pull_request.branch`.");
  }
  return std::any_of(pulls.begin(), pulls.end(),
                     [&](const auto& pull) { return is_untouched(pull) && pull.head_commit == tip.hex(); }) ||
         pick::is_reproducible(context_of(session, options, job), tip, commits_of(job.result.sources));
}

void push_job(Session& session, const Options& options, Job& job) {
  Result& result = job.result;
  if (session.lacks_signatures(result.target, session.objects().commit(*result.base))) {
    result.warnings.push_back(
        fmt::format("{} requires signed commits and these are not; set commit.gpgsign", result.target));
    session.progress().note(result.warnings.back());
  }
  session.progress().tick("pushing " + result.branch);
  try {
    result.head = publish::push_branch(session.repo(), session.destination(),
                                       {result.branch, *result.base, *result.head, [&](const git::Oid& tip) {
                                          return is_ours(session, options, job, tip);
                                        }});
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::git) {
      try_to(job, "keep the work", [&] {
        publish::keep_locally(session.repo(), result.branch, *result.base, *result.head,
                              publish::Author::backhaul);
        result.warnings.push_back(fmt::format("the prepared work is on the local branch {}", result.branch));
      });
    }
    throw;
  }
  session.progress().tick("");
}

PullRequest open_for(Session& session, Job& job, const std::string& body, bool draft) {
  github::NewPull wanted{
      job.title, body, job.result.target, job.result.branch, session.destination_repository(), draft};
  github::Opened opened{};
  try {
    opened = github::open_pull(session.github(), wanted);
  } catch (const github::Refusal& refusal) {
    // Work that is known to be broken is only ever offered as a draft.
    if (!draft || !job.is_live() || !contains(refusal.what(), "Draft pull requests are not supported")) throw;
    job.result.warnings.emplace_back("this repository has no draft pull requests, so it is an ordinary one");
    wanted.draft = false;
    opened = github::open_pull(session.github(), wanted);
  }
  if (!opened.created && job.is_live()) job.result.status = Status::open;
  if (opened.created && opened.pull.author == "github-actions[bot]") {
    job.result.warnings.emplace_back(
        "it was opened with GITHUB_TOKEN, so its CI does not start until someone approves it; an App token "
        "avoids that");
  }
  job.result.pull_request = PullLink{opened.pull.number, opened.pull.url, opened.pull.draft, opened.created};
  session.open_pulls(job.result.target).push_back(opened.pull);
  return opened.pull;
}

/// Brings a pull request of ours in line with the job's results. A draft that a person chose stays one.
void update_pull(Session& session, Job& job, PullRequest& pull, const Standing& standing,
                 const std::string& body) {
  const auto before = read_marker(pull.body);
  if (standing.held_back && !pull.draft) {
    try_to(job, "make it a draft", [&] {
      github::mark_draft(session.github(), pull);
      pull.draft = true;
    });
  } else if (!standing.draft && pull.draft && before && before->unfinished) {
    github::mark_ready(session.github(), pull);
    pull.draft = false;
  }
  const std::string edited = keep_edits(pull.body, body);
  if (edited != pull.body) github::set_body(session.github(), pull.number, pull.body = edited);
  job.result.pull_request->draft = pull.draft;
}

bool has_metadata(Session& session, const Job& job) {
  // Finding past reviewers takes a request, which is made once the pull request is open.
  return session.policy().pull_request.copy_past_reviewers ||
         !publish::gather_metadata(session.github(), session.policy(), source_pulls(job)).empty();
}

void record_standing(Job& job, const Standing& standing) {
  if (!job.is_live()) return;
  if (standing.held_back) job.result.warnings.push_back("it is a draft because " + *standing.held_back);
  if (job.existing && job.existing->head_commit == job.result.head->hex()) job.result.status = Status::open;
}

void publish_job(Session& session, const Options& options, Job& job) {
  Result& result = job.result;
  const policy::Policy& policy = session.policy();
  // Auto-merge must not outlive the commits that it was turned on for.
  if (job.existing && job.existing->auto_merge && result.status != Status::clean) {
    github::disable_auto_merge(session.github(), *job.existing);
  }
  push_job(session, options, job);
  if (run_remote_steps(session, job, RemoteKind::workflow) && !job.is_live() && !job.existing &&
      policy.pull_request.on_failure == policy::Fallback::stop) {
    try_to(job, "delete the branch",
           [&] { session.destination().push(result.branch, std::nullopt, result.head); });
    return;
  }

  const Standing standing = standing_of(policy, options, job);
  Marker marker = marker_of(job, standing);
  const bool unchanged = job.existing && job.existing->head_commit == marker.head;
  marker.auto_merge = standing.auto_merge && !unchanged;
  const auto earlier = job.existing ? read_marker(job.existing->body) : std::nullopt;
  const bool joined = earlier && earlier->commits.size() < marker.commits.size();
  marker.needs_metadata =
      ((!earlier || joined || earlier->needs_metadata) && has_metadata(session, job)) ||
      (marker.needs_review && (!earlier || earlier->needs_metadata || !earlier->needs_review));
  const std::string body = body_of(job, standing, marker);
  PullRequest pull = job.existing ? *job.existing : open_for(session, job, body, standing.draft);
  if (result.status == Status::open) return finish_pull_request(session, job, pull);
  if (joined) github::set_title(session.github(), pull.number, job.title);
  if (job.existing) update_pull(session, job, pull, standing, body);
  finish_pull_request(session, job, pull);

  if (request_checks(session, job)) {
    job.awaiting_since = std::chrono::steady_clock::now();
  } else {
    record_standing(job, standing);
  }
}

}  // namespace

void await_checks(Session& session, const Options& options, Job& job) {
  run_remote_steps(session, job, RemoteKind::check);
  job.awaiting_since.reset();
  // The token may have expired during the wait.
  try_to(job, "update the pull request after the wait", [&] {
    // Someone may have pushed to it, or edited it, during the wait.
    PullRequest pull = github::get_pull(session.github(), job.result.pull_request->number);
    auto marker = read_marker(pull.body);
    if (!pull.open || pull.head_commit != job.result.head->hex() || !marker) return;
    const Standing standing = standing_of(session.policy(), options, job);
    marker->unfinished = standing.held_back.has_value();
    marker->auto_merge = standing.auto_merge && !pull.auto_merge;
    update_pull(session, job, pull, standing, body_of(job, standing, *marker));
    finish_pull_request(session, job, pull);
    record_standing(job, standing);
  });
}

void finish_pull_request(Session& session, Job& job, const PullRequest& pull) {
  auto marker = read_marker(pull.body);
  if (!marker || (!marker->needs_metadata && !marker->auto_merge)) return;
  const policy::PullRequestOptions& wanted = session.policy().pull_request;
  if (marker->auto_merge && wanted.auto_merge != policy::AutoMerge::off && !pull.auto_merge) {
    try_to(job, "turn on auto-merge", [&] {
      github::enable_auto_merge(session.github(), pull, policy::auto_merge_name(wanted.auto_merge),
                                marker->head);
    });
  }
  try_to(job, "copy the metadata", [&] {
    publish::Metadata metadata;
    if (marker->needs_metadata)
      metadata = publish::gather_metadata(session.github(), session.policy(), source_pulls(job));
    if (marker->needs_metadata && marker->needs_review && !wanted.review_label.empty())
      metadata.labels.push_back(wanted.review_label);
    if (metadata.empty() && !marker->auto_merge) return;
    marker->needs_metadata = marker->auto_merge = false;
    append(job.result.warnings,
           publish::apply_metadata(session.github(), pull, metadata, with_marker(pull.body, *marker)));
  });
}

void deliver(Session& session, const Options& options, Job& job) {
  Result& result = job.result;
  const policy::PullRequestOptions& wanted = session.policy().pull_request;
  const bool local = session.settings().local;
  if (result.status == Status::present && job.existing) {
    result.warnings.push_back(fmt::format("#{} is no longer needed and can be closed", job.existing->number));
  }
  if (result.status == Status::conflict && wanted.on_conflict == policy::Fallback::draft && !local) {
    const std::string subject = session.objects().commit(job.work.remaining[0]).subject();
    result.head = pick::commit_own_work(session.repo(), job.work.head, job.work.marked_tree,
                                        "Unresolved conflicts: " + subject, job.work.signoff);
  } else if (!job.is_live() &&
             (result.status != Status::failed || wanted.on_failure == policy::Fallback::stop || local ||
              result.head.value_or(*result.base) == *result.base)) {
    return;
  }
  if (options.dry_run) {
    result.warnings.emplace_back("this was a dry run: no branch was made and nothing was published");
  } else if (local) {
    result.head = publish::keep_locally(session.repo(), result.branch, *result.base, *result.head,
                                        job.by_person ? publish::Author::person : publish::Author::backhaul);
  } else {
    publish_job(session, options, job);
  }
}

}  // namespace backhaul::pipeline
