#include "check/check.hpp"

#include <fmt/format.h>

#include "backport/plan.hpp"
#include "check/base.hpp"
#include "check/difference.hpp"
#include "forge/failure.hpp"
#include "git/merge.hpp"
#include "request/labels.hpp"

namespace backhaul::check {
namespace {

/// An open pull request as the one commit that squashing it now would land.
Change would_land(backport::Pipeline& pipeline, Check& check, const git::Oid& fork) {
  git::Objects& objects = pipeline.clone.objects();
  const PullRequest& pull = check.pull;
  git::Oid parent = pipeline.clone.origin().fetch_branch(pull.base);
  git::Oid tree = objects.tree_of(git::Oid(pull.head_commit));
  const git::Merge merge =
      git::merge_trees(pipeline.clone.repo(), {objects.tree_of(fork), objects.tree_of(parent), tree});
  if (merge.conflicts.empty()) {
    tree = merge.tree;
  } else {
    parent = fork;
    check.warnings.push_back(
        fmt::format("it conflicts with {}, so it is tried as it was written", pull.base));
  }
  return {pull.number, {objects.write_carrier(tree, {parent}, "trial")}, pull.title, pull};
}

Result try_backport(backport::Pipeline& pipeline, const RequestedTarget& target, const Change& change) {
  git::Origin& origin = pipeline.clone.origin();
  Plan plan = backport::plan_backport(origin, pipeline.policy, target, {change});
  // The remote lacks a trial commit, so it cannot be asked for that commit's history later on.
  if (!plan.stop)
    plan.stop = catch_failure([&] { origin.connect({*plan.base, origin.fetch_branch(change.pull->base)}); });
  Result result = result_of(pipeline.try_out(plan));
  if (!change.pull->merged) {
    result.sources[0].commits = {git::Oid(change.pull->head_commit)};
    result.unpicked.clear();
    result.reproduce.clear();
  }
  return result;
}

std::vector<RequestedTarget> targets_to_try(backport::Pipeline& pipeline, Check& check,
                                            const Strings& targets) {
  std::vector<RequestedTarget> chosen;
  for (const auto& target : targets) chosen.push_back({pipeline.policy.target(target), Asked::explicitly});
  if (!targets.empty()) return chosen;
  chosen = request::labelled_targets(pipeline.clone.origin(), pipeline.policy, check.pull.labels);
  if (!chosen.empty() &&
      request::why_labels_are_ignored(pipeline.clone.origin(), pipeline.policy, check.pull)) {
    check.warnings.push_back(
        fmt::format("its backport labels are ignored, because its base is not {}", pipeline.policy.source));
    chosen.clear();
  }
  return chosen;
}

}  // namespace

bool Check::has_conflicts() const {
  return std::any_of(results.begin(), results.end(),
                     [](const auto& result) { return result.needs_person(); });
}

Check check_pull(backport::Pipeline& pipeline, const PullRequest& pull, const Strings& targets) {
  Check check{pull};
  backport::require_some_target(pipeline.clone.origin(), pipeline.policy, targets);
  std::optional<Change> change;
  git::Oid before;
  git::Oid after(pull.head_commit);
  if (pull.merged) {
    change = request::ChangeReader(pipeline.clone, pipeline.forge()).landed({pull}).at(0);
    after = change->commits.back();
    before = pipeline.clone.objects().commit(change->commits[0]).parents.at(0);
  } else {
    const auto fork =
        pipeline.clone.origin().connect({after, pipeline.clone.origin().fetch_branch(pull.base)});
    if (!fork) {
      throw Error(ErrorKind::refused, fmt::format("#{} shares no history with {}", pull.number, pull.base),
                  "Rebase it onto its base.");
    }
    before = *fork;
    check_base(pipeline, check);
  }
  // All else would be about the commits that it drags along.
  if (!check.right_base.empty()) return check;

  for (const auto& target : targets_to_try(pipeline, check, targets)) {
    if (!change) change = would_land(pipeline, check, before);
    check.results.push_back(try_backport(pipeline, target, *change));
  }
  if (pull.base != pipeline.policy.source) {
    compare_with_sources(pipeline, check, before, after);
    check_branch_rules(pipeline, check, before, after);
  }
  return check;
}

}  // namespace backhaul::check
