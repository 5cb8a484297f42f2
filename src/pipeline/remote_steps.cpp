#include "pipeline/remote_steps.hpp"

#include <fmt/core.h>

#include "steps/remote.hpp"

namespace backhaul::pipeline {

bool run_remote_steps(Session& session, Job& job, RemoteKind kind) {
  report::Result& result = job.result;
  const steps::Pushed pushed{result.head->hex(), result.branch.empty() ? result.target : result.branch,
                             result.target,
                             result.pull_request ? std::optional(result.pull_request->number) : std::nullopt};
  const auto chosen_grace =
      parse_number(lookup(session.settings().environment, "BACKHAUL_CHECK_GRACE").value_or(""));
  bool any = false;
  for (const auto& step : session.policy().branch(result.target).steps.verify) {
    const auto record =
        std::find_if(result.steps.begin(), result.steps.end(), [&](const steps::Result& other) {
          return other.kind == steps::Kind::verify && other.name == step.name &&
                 other.status == steps::Status::deferred;
        });
    if ((kind == RemoteKind::workflow ? step.workflow : step.check).empty() || record == result.steps.end() ||
        !job.is_live())
      continue;
    any = true;
    // CI that a comment has to start takes longer to show.
    const std::chrono::seconds grace(chosen_grace.value_or(step.comment.empty() ? 15 : 180));
    try {
      *record = kind == RemoteKind::workflow
                    ? steps::follow_workflow(session.github(), session.progress(), step, pushed)
                    : steps::await_check(session.github(), session.progress(), step, pushed, grace);
    } catch (const Error& error) {
      record->detail = fmt::format("{}. {}", error.what(), error.hint());
    }
    if (record->status == steps::Status::failed) result.status = report::Status::failed;
  }
  return any;
}

}  // namespace backhaul::pipeline
