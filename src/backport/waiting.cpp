#include "backport/waiting.hpp"

#include <fmt/format.h>

#include "history/claims.hpp"
#include "pick/prerequisites.hpp"
#include "request/labels.hpp"

namespace backhaul::backport {
namespace {

/// What a backport would be waiting for, in words, if `change` is on its way.
std::optional<std::string> progress_of(const pick::Context& context, history::BranchHistory& history,
                                       forge::Forge& forge, request::BackportPulls& pulls,
                                       const Change& change) {
  const std::string& target = context.branch.name;
  for (const auto& backport : pulls.open(context.branch.target())) {
    if (history::claim_on(backport, change) != history::Claim::none)
      return fmt::format("{}, whose backport #{} is open", change.reference(), backport.number);
  }
  // Its own run may not have opened it yet.
  std::optional<PullRequest> pull = change.pull;
  if (!pull && change.pr) pull = forge.pull_that_landed(change.commits.back().hex());
  if (!pull || !request::is_wanted(context.origin, context.policy, *pull, target) ||
      history.past_backport(pull->number) != history::PastBackport::none)
    return std::nullopt;
  const history::ChangeStatus status =
      history.about({pull->number, change.commits, change.title, pull}, history::Look::thorough).back();
  if (status.state != history::State::owed || !status.needs_decision.empty()) return std::nullopt;
  return fmt::format("{}, which is still to be backported", change.reference());
}

}  // namespace

std::optional<Wait> find_wait(const pick::Context& context, history::BranchHistory& history,
                              forge::Forge& forge, request::BackportPulls& pulls, const Backport& backport) {
  Changes needed = backport.remarks.lacking;
  if (backport.status() == Status::resolved) {
    // Inference got round the missing lines, but the result would conflict with their own backport.
    for (const auto& id : pick::find_prerequisites(context, commits_of(backport.plan.sources)).commits)
      needed.push_back(change_of_commit(context.repo.objects().commit(id)));
  }
  Strings awaited;
  for (const auto& change : needed) {
    const auto progress = progress_of(context, history, forge, pulls, change);
    if (!progress) return std::nullopt;
    add_once(awaited, "it waits for " + *progress);
  }
  if (awaited.empty()) return std::nullopt;
  return Wait{needed, awaited};
}

}  // namespace backhaul::backport
