#include "pipeline/remote_steps.hpp"

#include <fmt/format.h>

#include "steps/remote.hpp"

namespace backhaul::pipeline {
namespace {

using RemoteAction = std::function<void(const policy::Step&, const steps::Pushed&, StepResult&)>;

/// Acts on each deferred step of a kind while the job lives. A step that GitHub refuses stays deferred.
bool for_each_remote(Session& session, Job& job, RemoteKind kind, const RemoteAction& act) {
  Result& result = job.result;
  const steps::Pushed pushed{result.head->hex(), result.branch.empty() ? result.target : result.branch,
                             result.target,
                             result.pull_request ? std::optional(result.pull_request->number) : std::nullopt};
  bool any = false;
  for (const auto& step : session.policy().branch(result.target).steps.verify) {
    const auto record = std::find_if(result.steps.begin(), result.steps.end(), [&](const StepResult& other) {
      return other.kind == StepKind::verify && other.name == step.name &&
             other.status == StepStatus::deferred;
    });
    if ((kind == RemoteKind::workflow ? step.workflow : step.check).empty() || record == result.steps.end() ||
        !job.is_live())
      continue;
    any = true;
    try {
      act(step, pushed, *record);
    } catch (const Error& error) {
      record->detail = fmt::format("{}. {}", error.what(), error.hint());
      add_once(result.warnings, fmt::format("step '{}': {}", step.name, error.what()));
    }
    if (record->status == StepStatus::failed) result.status = Status::failed;
  }
  return any;
}

}  // namespace

bool request_checks(Session& session, Job& job) {
  return for_each_remote(session, job, RemoteKind::check, [&](const auto& step, const auto& pushed, auto&) {
    steps::request_check(session.github(), step, pushed);
  });
}

bool run_remote_steps(Session& session, Job& job, RemoteKind kind) {
  const auto chosen_grace =
      parse_number(lookup(session.settings().environment, "BACKHAUL_CHECK_GRACE").value_or(""));
  const std::string own_run(lookup(session.settings().environment, "GITHUB_RUN_ID").value_or(""));
  return for_each_remote(session, job, kind, [&](const auto& step, const auto& pushed, StepResult& record) {
    // CI that a comment has to start takes longer to show.
    const std::chrono::seconds grace(chosen_grace.value_or(step.comment.empty() ? 15 : 180));
    const auto since = job.awaiting_since.value_or(std::chrono::steady_clock::now());
    record =
        kind == RemoteKind::workflow
            ? steps::follow_workflow(session.github(), session.progress(), step, pushed)
            : steps::await_check(session.github(), session.progress(), step, pushed, {since, grace, own_run});
  });
}

}  // namespace backhaul::pipeline
