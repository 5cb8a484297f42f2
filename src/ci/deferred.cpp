#include "ci/deferred.hpp"

#include <fmt/format.h>

#include "backport/plan.hpp"
#include "forge/failure.hpp"
#include "policy/labels.hpp"
#include "publish/status_comment.hpp"
#include "report/escape.hpp"

namespace backhaul::ci {
namespace {

/// Makes sure that a label asks for the target, and returns it.
std::string keep_request(backport::Pipeline& pipeline, const PullRequest& pull, const std::string& target) {
  const bool is_frozen = pipeline.policy.branch(target).state == policy::State::frozen;
  for (const auto& label : pull.labels) {
    if (!is_frozen && has(pipeline.policy.targets_of(label), target)) return label;
  }
  std::string label = policy::label_for(pipeline.policy, target);
  pipeline.outbox.send({publish::AddLabel{pull, label}});
  return label;
}

Stop queue_for_later(backport::Pipeline& pipeline, const PullRequest& pull, const std::string& target) {
  if (pull.open && pull.base != pipeline.policy.source) {
    throw Error(ErrorKind::refused,
                fmt::format("only a pull request into {} can be queued", pipeline.policy.source),
                "Ask again once it is merged.");
  }
  const std::string label = keep_request(pipeline, pull, target);
  if (pull.open)
    return {Status::skipped, fmt::format("it is queued until the merge, by the label '{}'", label)};
  throw Error(
      ErrorKind::refused, "this run did not get to it; its log says why",
      fmt::format("Ask again, or leave it to the next scheduled run, which finds it by the label '{}'.",
                  label));
}

}  // namespace

void defer_unserved(backport::Pipeline& pipeline, const backlog::Request& request, Results& results) {
  Backports queued;
  for (const auto& target : request.targets) {
    const auto result = std::find_if(results.begin(), results.end(), [&](const Result& one) {
      return one.target == target.name &&
             std::any_of(one.sources.begin(), one.sources.end(),
                         [&](const Change& change) { return change.pr == request.pull.number; });
    });
    if (result == results.end()) {
      Plan plan = backport::plan_target(pipeline.clone.origin(), pipeline.policy, target);
      plan.sources = {backlog::unread_change(request.pull)};
      const auto failure = catch_failure([&] {
        if (!plan.stop) plan.stop = queue_for_later(pipeline, request.pull, target.name);
      });
      if (failure) plan.stop = failure;
      queued.push_back(start(plan));
    } else if (!result->prerequisites.empty() &&
               (result->status == Status::waiting || result->needs_person())) {
      try {
        keep_request(pipeline, request.pull, target.name);
      } catch (const Error& error) {
        result->warnings.push_back(
            fmt::format("the request could not be saved as a label, so ask again later: {}", error.what()));
      }
    }
  }
  append(results, pipeline.conclude(queued));
}

std::string explain_no_target(forge::Forge& forge, publish::Outbox& outbox, const policy::Policy& policy,
                              const PullRequest& pull) {
  const Strings branches = policy.release_branches();
  std::string reason =
      !pull.merged && !pull.open
          ? fmt::format("#{} was closed without being merged, so there is nothing to backport.", pull.number)
          : fmt::format("Nothing says where #{} should go. Name a branch that lacks it, as in /backport {}",
                        pull.number, branches.empty() ? "BRANCH" : branches[0]);
  // No branch can have this name.
  publish::update_status_comment(forge, outbox, pull.number, {{"/backport", {report::md_text(reason)}}},
                                 publish::Others::unknown);
  return reason;
}

}  // namespace backhaul::ci
