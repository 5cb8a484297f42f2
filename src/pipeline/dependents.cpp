#include "pipeline/dependents.hpp"

#include <fmt/format.h>

#include "history/claims.hpp"
#include "model/marker.hpp"
#include "pick/prerequisites.hpp"
#include "pick/presence.hpp"
#include "pipeline/changes.hpp"
#include "pipeline/existing.hpp"
#include "pipeline/pending.hpp"

namespace backhaul::pipeline {
namespace {

bool carries(const PullRequest& backport, const Change& change) {
  return history::claim_on(backport, change) != history::Claim::none;
}

/// What the job would be waiting for, in words, if `change` is on its way.
std::optional<std::string> progress_of(Session& session, const pick::Context& context, const Change& change) {
  const std::string& target = context.branch.name;
  for (const auto& backport : trusted_open_pulls(session, target)) {
    if (carries(backport, change))
      return fmt::format("{}, whose backport #{} is open", change.reference(), backport.number);
  }
  // Its own run may not have opened it yet.
  std::optional<PullRequest> pull = change.pull;
  if (!pull && change.pr) pull = github::pull_that_landed(session.github(), change.commits.back().hex());
  if (!pull || !is_wanted(session, *pull, target) || settled_pulls(session, target).contains(pull->number) ||
      pick::history_has(context, session.objects().commit(change.commits.back()))) {
    return std::nullopt;
  }
  return fmt::format("{}, which is still to be backported", change.reference());
}

}  // namespace

void wait_for_prerequisites(Session& session, const Options& options, Job& job) {
  const bool inferred = job.result.status == Status::resolved;
  if (!options.queued || (!inferred && job.result.prerequisites.empty())) return;
  const pick::Context context = context_of(session, options, job);
  Changes needed = job.result.prerequisites;
  if (inferred) {
    // Inference got round the missing lines, but the result would conflict with their own backport.
    for (const auto& id : pick::find_prerequisites(context, commits_of(job.result.sources)).commits)
      needed.push_back(change_of_commit(session.objects().commit(id)));
  }
  Strings awaited;
  for (const auto& change : needed) {
    const auto progress = progress_of(session, context, change);
    if (!progress) return;
    add_once(awaited, *progress);
  }
  if (awaited.empty()) return;
  job.work = {.head = context.base};
  job.result = {.target = job.result.target,
                .status = Status::skipped,
                .sources = job.result.sources,
                .base = job.result.base,
                .prerequisites = needed,
                .pull_request = job.result.pull_request};
  for (const auto& what : awaited) job.result.warnings.push_back("it waits for " + what);
}

Changes backport_to_join(Session& session, const Job& job, Jobs& unpublished) {
  const Changes& needed = job.result.prerequisites;
  const auto all_needed = [&](const auto& test) { return std::all_of(needed.begin(), needed.end(), test); };
  for (auto other = unpublished.begin(); other != unpublished.end(); ++other) {
    const git::Oids held = commits_of(other->result.sources);
    if (other->is_live() && other->result.target == job.result.target &&
        all_needed([&](const auto& change) { return has(held, change.commits.back()); })) {
      Changes changes = other->result.sources;
      unpublished.erase(other);
      return changes;
    }
  }
  for (auto& backport : session.open_pulls(job.result.target)) {
    if (!read_marker(backport.body) ||
        !equal_ignoring_case(backport.head_repository, session.destination_repository()))
      continue;
    // This run may have rebuilt it since the list was read.
    const auto is_carried = [&](const auto& change) { return carries(backport, change); };
    if (std::none_of(needed.begin(), needed.end(), is_carried)) continue;
    backport = github::get_pull(session.github(), backport.number);
    if (!backport.open || !is_untouched(backport) || !all_needed(is_carried)) continue;
    const Marker marker = *read_marker(backport.body);
    Changes changes = landed_changes(session, read_pulls(session, marker.prs), {});
    if (commits_of(changes).size() == marker.commits.size()) return changes;
  }
  return {};
}

}  // namespace backhaul::pipeline
