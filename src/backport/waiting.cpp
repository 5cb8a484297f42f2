#include "backport/waiting.hpp"

#include <fmt/format.h>

#include "backport/prerequisites.hpp"
#include "request/labels.hpp"

namespace backhaul::backport {
namespace {

/// What a backport would be waiting for, in words, if `change` is on its way.
std::optional<std::string> progress_of(const pick::Context& context, history::BranchHistory& history,
                                       forge::Forge& forge, Change change) {
  const std::string& target = context.branch.name;
  std::optional<PullRequest> pull = change.pull;
  if (!pull && change.pr) pull = forge.pull_that_landed(change.commits.back().hex());
  // The number in its subject may be another change's.
  change.pr = pull ? std::optional(pull->number) : std::nullopt;
  if (const auto open = history.open_backport(change))
    return fmt::format("{}, whose backport #{} is open", change.reference(), *open);
  // Its own run may not have opened it yet.
  if (!pull || !request::is_wanted(context.origin, context.policy, *pull, target) ||
      history.past_backport(pull->number) != history::PastBackport::none)
    return std::nullopt;
  const history::ChangeStatus status =
      history.about({pull->number, change.commits, change.title, pull}).back();
  if (status.state == history::State::backported || !status.backports.empty() || status.left_out ||
      !status.needs_decision.empty())
    return std::nullopt;
  return fmt::format("{}, which is still to be backported", change.reference());
}

}  // namespace

std::optional<Wait> find_wait(const pick::Context& context, history::BranchHistory& history,
                              forge::Forge& forge, const Backport& backport) {
  // Each answer may cost a request.
  std::map<git::Oid, std::optional<std::string>> known;
  const auto progress = [&](const Change& change) {
    const auto [answer, is_new] = known.try_emplace(change.commits.back());
    if (is_new) answer->second = progress_of(context, history, forge, change);
    return answer->second;
  };
  const auto is_coming = [&](const Change& change) { return progress(change).has_value(); };
  Changes needed = backport.remarks.lacking;
  // Where inference got round the missing lines, the result would conflict with their own backport.
  if (backport.status() == Status::resolved) {
    for (const auto& id : find_needed(context, history, commits_of(backport.plan.sources), is_coming).commits)
      needed.push_back(change_of_commit(context.repo.objects().commit(id)));
  }
  // What is left of the conflict shows only once these have landed.
  std::erase_if(needed, std::not_fn(is_coming));
  Strings awaited;
  for (const auto& change : needed) add_once(awaited, "it waits for " + progress(change).value());
  if (awaited.empty()) return std::nullopt;
  return Wait{needed, awaited};
}

}  // namespace backhaul::backport
