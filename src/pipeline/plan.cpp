#include "pipeline/plan.hpp"

#include <fmt/format.h>

#include "model/marker.hpp"
#include "pick/landing_order.hpp"
#include "pipeline/changes.hpp"
#include "pipeline/naming.hpp"

namespace backhaul::pipeline {
namespace {

/// Labels match whatever their case, so `Backport REL` asks for the branch `rel`.
std::string spelling_of(Session& session, const std::string& name) {
  if (session.origin().tip(name)) return name;
  for (const auto& branch : session.origin().branches()) {
    if (equal_ignoring_case(branch.first, name)) return branch.first;
  }
  return name;
}

Changes read_changes(Session& session, const Options& options, const Strings& words) {
  Changes changes;
  std::vector<long> numbers;
  for (const auto& word : words) {
    if (const auto number = pull_number(session, std::string(trim(word)))) {
      add_once(numbers, *number);
      continue;
    }
    for (auto& change : named_commits(session, word)) {
      attach_pull(session, change);
      changes.push_back(std::move(change));
    }
  }
  if (session.settings().local) {
    for (const long number : numbers) changes.push_back(local_change(session, number));
  } else if (!numbers.empty()) {
    const auto pulls = read_pulls(session, numbers, options.targets);
    Strings targets = options.targets;
    if (targets.empty()) {
      for (const auto& pull : pulls) append(targets, labelled_targets(session, pull));
    }
    // Pull requests go first, so that a commit named beside its own pull request is the one dropped.
    const Changes landed = landed_changes(session, pulls, targets);
    changes.insert(changes.begin(), landed.begin(), landed.end());
  }
  pick::sort_by_landing(session.repo(), session.origin(), changes);
  return changes;
}

Jobs plan_by_labels(Session& session, const Options& options, const Changes& changes) {
  Jobs jobs;
  std::map<std::string, Changes> owed;
  for (const auto& change : changes) {
    if (!change.pull) {
      throw Error(ErrorKind::usage, fmt::format("{} has no labels to say where it goes", change.reference()),
                  "Name the branch with --to.");
    }
    const Strings targets = labelled_targets(session, *change.pull);
    if (targets.empty())
      session.progress().note(
          fmt::format("{} has no backport label; --to names a branch", change.reference()));
    const auto ignored = why_labels_are_ignored(session, *change.pull);
    for (const auto& target : targets) {
      if (!ignored) {
        owed[target].push_back(change);
        continue;
      }
      jobs.push_back({.result = {.target = target, .sources = {change}}, .silent = true});
      jobs.back().end(Status::skipped, *ignored);
    }
  }
  for (const auto& [target, its_changes] : owed)
    jobs.push_back(plan_backport(session, options, target, Asked::by_label, its_changes));
  return jobs;
}

}  // namespace

Strings labelled_targets(Session& session, const PullRequest& pull) {
  Strings targets;
  for (const auto& label : pull.labels) {
    for (const auto& target : session.policy().targets_of(label))
      add_once(targets, spelling_of(session, target));
  }
  return targets;
}

std::optional<std::string> why_labels_are_ignored(Session& session, const PullRequest& pull) {
  if (read_marker(pull.body) && pull.base != session.source_branch()) {
    return fmt::format("#{} is a backport itself, and a backport triggers no other; --to overrides that",
                       pull.number);
  }
  if (pull.base == session.source_branch()) return std::nullopt;
  return fmt::format("#{} went into {} and not {}, so its labels ask for nothing; --to overrides that",
                     pull.number, pull.base, session.source_branch());
}

void require_some_target(Session& session, const Strings& targets) {
  const auto exists = [&](const std::string& target) {
    return session.origin().tip(target) || session.policy().branch(target).state == policy::State::retired;
  };
  if (!targets.empty() && std::none_of(targets.begin(), targets.end(), exists))
    session.origin().fetch_branch(targets[0]);
}

Job start_job(Session& session, const std::string& target, Asked asked) {
  Job job{.result = {.target = target}, .by_label = asked == Asked::by_label};
  const policy::State state = session.policy().branch(target).state;
  if (state == policy::State::retired) {
    job.end(Status::skipped, fmt::format("{} is retired", target));
  } else if (state == policy::State::frozen && asked == Asked::by_label) {
    job.end(Status::skipped,
            fmt::format("{} is frozen and takes explicit requests only, such as --to", target));
  } else {
    guard(job, [&] { job.result.base = job.work.head = session.origin().fetch_branch(target); });
  }
  // A label that names no branch is the repository's mistake, not one in the arguments.
  if (job.result.error && job.result.error->kind() == ErrorKind::usage && asked == Asked::by_label) {
    job.result.error = Error(ErrorKind::refused, job.result.error->what(), job.result.error->hint());
  }
  return job;
}

Job plan_backport(Session& session, const Options& options, const std::string& target, Asked asked,
                  Changes changes) {
  Job job = start_job(session, target, asked);
  job.result.sources = std::move(changes);
  job.work.remaining = commits_of(job.result.sources);
  job.work.signoff = options.signoff || session.policy().signoff;
  if (job.is_live()) guard(job, [&] { name_backport(session, job); });
  return job;
}

Jobs plan_pick(Session& session, const Options& options, const Strings& words) {
  if (session.settings().local && options.targets.empty()) {
    throw Error(ErrorKind::usage, "--local cannot see labels", "Name the branch with --to.");
  }
  const Changes changes = read_changes(session, options, words);
  if (options.targets.empty()) return plan_by_labels(session, options, changes);
  require_some_target(session, options.targets);
  Jobs jobs;
  for (const auto& target : options.targets)
    jobs.push_back(plan_backport(session, options, target, Asked::explicitly, changes));
  return jobs;
}

}  // namespace backhaul::pipeline
