#include "backport/remote_steps.hpp"

#include <fmt/format.h>

#include "backport/ci_runs.hpp"
#include "backport/whole_ci.hpp"

namespace backhaul::backport {
namespace {

using RemoteAction = std::function<void(const policy::Step&, const Pushed&, StepResult&)>;

/// Acts on each deferred step that has `kind` set, up to a failure. One that the forge refuses stays
/// deferred.
bool for_each_deferred(const std::vector<policy::Step>& wanted, std::string policy::Step::*kind,
                       Backport& backport, const RemoteAction& act) {
  if (!backport.can_proceed()) return false;
  const Plan& plan = backport.plan;
  const auto& pull = backport.delivery.pull;
  const Pushed pushed{backport.delivery.head.value().hex(),
                      plan.branch.empty() ? plan.target.branch : plan.branch, plan.target.name,
                      pull ? std::optional(pull->number) : std::nullopt,
                      subject_of(plan.sources, plan.target.name)};
  Verification& verification = backport.verification.value();
  bool any = false;
  for (const auto& step : wanted) {
    const auto record =
        std::find_if(verification.steps.begin(), verification.steps.end(), [&](const StepResult& other) {
          return other.kind == StepKind::verify && other.name == step.name &&
                 other.status == StepStatus::deferred;
        });
    if ((step.*kind).empty() || record == verification.steps.end() || verification.has_failed()) continue;
    any = true;
    try {
      act(step, pushed, *record);
    } catch (const Error& error) {
      record->detail = fmt::format("{}. {}", error.what(), error.hint());
      add_once(verification.warnings, fmt::format("step '{}': {}", step.name, error.what()));
    }
  }
  return any;
}

Grace grace_from(const Environment& environment, std::chrono::steady_clock::time_point since, long usual) {
  const auto chosen = parse_number(lookup(environment, "BACKHAUL_CHECK_GRACE").value_or(""));
  return {since, std::chrono::seconds(chosen.value_or(usual)),
          lookup(environment, "GITHUB_RUN_ID").value_or("")};
}

constexpr long usual_grace = 15;

}  // namespace

void RemoteSteps::withhold(Verification& verification, const std::string& why) {
  const auto is_started_here = [](const policy::Step& step) {
    return !step.workflow.empty() || !step.comment.empty();
  };
  for (const auto& step : steps_) {
    for (auto& record : verification.steps) {
      if (is_started_here(step) && record.kind == StepKind::verify && record.name == step.name &&
          record.status == StepStatus::deferred)
        record.detail = why;
    }
  }
  std::erase_if(steps_, is_started_here);
}

bool RemoteSteps::run_workflows(Backport& backport) {
  return for_each_deferred(steps_, &policy::Step::workflow, backport,
                           [&](const auto& step, const auto& pushed, auto& record) {
                             record = follow_workflow(forge_, outbox_, progress_, step, pushed);
                           });
}

bool RemoteSteps::request_checks(Backport& backport) {
  return for_each_deferred(steps_, &policy::Step::check, backport,
                           [&](const auto& step, const auto& pushed, auto&) {
                             outbox_.send(check_request(forge_, step, pushed));
                           });
}

bool RemoteSteps::await_checks(Backport& backport, std::chrono::steady_clock::time_point since) {
  return for_each_deferred(
      steps_, &policy::Step::check, backport, [&](const auto& step, const auto& pushed, auto& record) {
        // CI that a comment has to start takes longer to show.
        const Grace grace = grace_from(environment_, since, step.comment.empty() ? usual_grace : 180);
        record = await_check(forge_, progress_, step, pushed, grace);
      });
}

std::string RemoteSteps::await_all(git::Clone& clone, const Backport& backport) {
  return await_whole_ci(clone, forge_, backport,
                        grace_from(environment_, backport.delivery.awaiting_since.value(), usual_grace),
                        longest_wait(environment_));
}

}  // namespace backhaul::backport
