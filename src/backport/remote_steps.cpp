#include "backport/remote_steps.hpp"

#include <fmt/format.h>

#include "steps/remote.hpp"

namespace backhaul::backport {
namespace {

using RemoteAction = std::function<void(const policy::Step&, const steps::Pushed&, StepResult&)>;

/// Acts on each deferred step that has `kind` set, up to a failure. One that the forge refuses stays
/// deferred.
bool for_each_deferred(const std::vector<policy::Step>& wanted, std::string policy::Step::*kind,
                       Result& result, const RemoteAction& act) {
  const steps::Pushed pushed{result.head->hex(), result.branch.empty() ? result.target : result.branch,
                             result.target,
                             result.pull_request ? std::optional(result.pull_request->number) : std::nullopt};
  bool any = false;
  for (const auto& step : wanted) {
    const auto record = std::find_if(result.steps.begin(), result.steps.end(), [&](const StepResult& other) {
      return other.kind == StepKind::verify && other.name == step.name &&
             other.status == StepStatus::deferred;
    });
    if ((step.*kind).empty() || record == result.steps.end() || !result.can_proceed()) continue;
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

void RemoteSteps::withhold(Result& result, const std::string& why) {
  const auto is_started_here = [](const policy::Step& step) {
    return !step.workflow.empty() || !step.comment.empty();
  };
  for (const auto& step : steps_) {
    for (auto& record : result.steps) {
      if (is_started_here(step) && record.kind == StepKind::verify && record.name == step.name &&
          record.status == StepStatus::deferred)
        record.detail = why;
    }
  }
  std::erase_if(steps_, is_started_here);
}

bool RemoteSteps::run_workflows(Result& result) {
  return for_each_deferred(steps_, &policy::Step::workflow, result,
                           [&](const auto& step, const auto& pushed, auto& record) {
                             record = steps::follow_workflow(forge_, progress_, step, pushed);
                           });
}

bool RemoteSteps::request_checks(Result& result) {
  return for_each_deferred(
      steps_, &policy::Step::check, result,
      [&](const auto& step, const auto& pushed, auto&) { steps::request_check(forge_, step, pushed); });
}

bool RemoteSteps::await_checks(Result& result, std::chrono::steady_clock::time_point since) {
  const auto chosen_grace = parse_number(lookup(environment_, "BACKHAUL_CHECK_GRACE").value_or(""));
  const std::string own_run = lookup(environment_, "GITHUB_RUN_ID").value_or("");
  return for_each_deferred(
      steps_, &policy::Step::check, result, [&](const auto& step, const auto& pushed, auto& record) {
        // CI that a comment has to start takes longer to show.
        const std::chrono::seconds grace(chosen_grace.value_or(step.comment.empty() ? 15 : 180));
        record = steps::await_check(forge_, progress_, step, pushed, {since, grace, own_run});
      });
}

}  // namespace backhaul::backport
