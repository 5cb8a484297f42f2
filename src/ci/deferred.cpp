#include "ci/deferred.hpp"

#include <fmt/format.h>

#include "pipeline/run.hpp"
#include "policy/labels.hpp"
#include "publish/status_comment.hpp"
#include "report/escape.hpp"

namespace backhaul::bot {
namespace {

/// Makes sure that a label asks for the target, and returns it.
std::string keep_request(pipeline::Session& session, const pipeline::Options& options,
                         const PullRequest& pull, const std::string& target) {
  const bool is_frozen = session.policy().branch(target).state == policy::State::frozen;
  for (const auto& label : pull.labels) {
    if (!is_frozen && has(session.policy().targets_of(label), target)) return label;
  }
  std::string label = policy::label_for(session.policy(), target);
  if (!options.dry_run) github::add_labels(session.github(), pull.number, {label});
  return label;
}

pipeline::Job queue_for_later(pipeline::Session& session, const pipeline::Options& options,
                              const PullRequest& pull, const pipeline::Wish& wish) {
  pipeline::Job job = pipeline::start_job(session, wish.target, wish.asked);
  job.result.sources = pipeline::ended_job(pull, wish.target, job.result.status, "").result.sources;
  if (!job.is_live()) return job;
  pipeline::guard(job, [&] {
    if (!pull.merged && pull.base != session.source_branch()) {
      throw Error(ErrorKind::refused,
                  fmt::format("only a pull request into {} can be queued", session.source_branch()),
                  "Ask again once it is merged.");
    }
    const std::string label = keep_request(session, options, pull, wish.target);
    if (pull.merged) {
      throw Error(
          ErrorKind::refused, "this run did not get to it; its log says why",
          fmt::format("Ask again, or leave it to the next scheduled run, which finds it by the label '{}'.",
                      label));
    }
    job.end(Status::skipped, fmt::format("it is queued until the merge, by the label '{}'", label));
  });
  return job;
}

}  // namespace

void defer_unserved(pipeline::Session& session, const pipeline::Options& options,
                    const pipeline::Request& request, Results& results) {
  pipeline::Jobs queued;
  for (const auto& wish : request.wishes) {
    const auto result = std::find_if(results.begin(), results.end(), [&](const Result& one) {
      return one.target == wish.target &&
             std::any_of(one.sources.begin(), one.sources.end(),
                         [&](const Change& change) { return change.pr == request.pull.number; });
    });
    if (result == results.end()) {
      queued.push_back(queue_for_later(session, options, request.pull, wish));
    } else if (!result->prerequisites.empty()) {
      try {
        keep_request(session, options, request.pull, wish.target);
      } catch (const Error& error) {
        result->warnings.push_back(fmt::format("no label records it, so ask again later: {}", error.what()));
      }
    }
  }
  append(results, pipeline::conclude(session, options, queued));
}

std::string explain_no_target(pipeline::Session& session, const pipeline::Options& options,
                              const PullRequest& pull) {
  const Strings branches = session.release_branches();
  std::string reason =
      !pull.merged && !pull.open
          ? fmt::format("#{} was closed without being merged, so there is nothing to backport.", pull.number)
          : fmt::format("Nothing says where #{} should go. Name a branch that lacks it, as in /backport {}",
                        pull.number, branches.empty() ? "BRANCH" : branches[0]);
  if (!options.dry_run) {
    // No branch can have this name.
    publish::update_status_comment(session.github(), pull.number, {{"/backport", report::md_text(reason)}},
                                   publish::Others::unknown);
  }
  return reason;
}

}  // namespace backhaul::bot
