#include "backport/whole_ci.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backport/expected_ci.hpp"
#include "util/interrupt.hpp"

namespace backhaul::backport {
namespace {

using forge::Check;
using Checks = std::vector<Check>;

struct Standing {
  Strings unpassed;  ///< With how each ended.
  Strings running;
};

Standing standing_of(const Checks& checks, const std::string& own_run) {
  Standing standing;
  for (const auto& check : checks) {
    const auto is_another_attempt = [&](const Check& other) {
      return other.name == check.name && !has({Check::State::cancelled, Check::State::skipped}, other.state);
    };
    if (check.state == Check::State::running) {
      if (own_run.empty() || !contains(check.url, "/runs/" + own_run + "/"))
        standing.running.push_back(check.name);
    } else if (check.state == Check::State::awaits_approval) {
      standing.unpassed.push_back(check.name + " (waits for approval)");
    } else if (check.state == Check::State::failure ||
               (check.state == Check::State::cancelled && std::ranges::none_of(checks, is_another_attempt))) {
      standing.unpassed.push_back(fmt::format("{} ({})", check.name, check.conclusion));
    }
  }
  return standing;
}

}  // namespace

std::string await_whole_ci(git::Clone& clone, forge::Forge& forge, const Backport& backport, Grace grace,
                           std::chrono::seconds longest) {
  using namespace std::chrono_literals;
  const Plan& plan = backport.plan;
  const std::string head = backport.delivery.head.value().hex();
  std::set<std::string> expected = expected_services(forge, plan);
  if (backport.existing) expected.merge(services_in(forge.list_checks(backport.existing->head_commit)));
  const std::string workflow = expected_workflow(clone.objects(), forge, backport);
  const std::string later = ". Another run for it tries again";
  clone.progress().note(
      fmt::format("{}: the branch requires no check, so waiting up to {} s for CI before merging {}",
                  plan.target.name, longest.count(), backport.delivery.pull.value().url));
  Strings awaited;
  const auto start = grace.since;
  for (;;) {
    // In this order, a run that ends between the two has its checks listed.
    Checks checks = forge.list_runs_without_checks(head);
    const Checks listed = forge.list_checks(head);
    append(checks, listed);
    // A job of backhaul's may be waiting for the runner that this one has.
    if (forge.capabilities().merges_while_checks_run)
      std::erase_if(
          checks, [](const Check& one) { return one.is_backhauls() && one.state == Check::State::running; });
    const Standing standing = standing_of(checks, grace.own_run);
    if (!standing.unpassed.empty()) return "its CI has not passed: " + summarise(standing.unpassed) + later;
    const auto started = services_in(listed);
    Strings missing;
    for (const auto& service : expected) {
      if (!started.contains(service)) missing.push_back(service.empty() ? "checks" : service);
    }
    if (started.empty() && !workflow.empty()) missing.push_back(workflow);

    const auto now = std::chrono::steady_clock::now();
    // What is still missing may be started by what is running.
    if (!standing.running.empty() && !missing.empty()) grace.since = now;
    if (standing.running.empty() && now - grace.since >= grace.length)
      return missing.empty() ? "" : "its CI has not started: " + summarise(missing) + later;
    if (!standing.running.empty() && now - start >= longest)
      return "its CI is still running: " + summarise(standing.running) + later;
    if (!standing.running.empty() && std::exchange(awaited, standing.running) != standing.running)
      clone.progress().note(fmt::format("{}: waiting for {}", plan.target.name, summarise(awaited)));
    pause_for(std::clamp<std::chrono::milliseconds>(
        std::chrono::ceil<std::chrono::milliseconds>(now - start) / 4, 500ms, 30s));
  }
}

}  // namespace backhaul::backport
