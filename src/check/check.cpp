#include "check/check.hpp"

#include <fmt/format.h>

#include "check/base.hpp"
#include "check/difference.hpp"
#include "git/merge.hpp"
#include "pipeline/changes.hpp"
#include "pipeline/compose_stage.hpp"
#include "pipeline/queue.hpp"

namespace backhaul::bot {
namespace {

/// An open pull request as the one commit that squashing it now would land.
Change would_land(pipeline::Session& session, Check& check, const git::Oid& fork) {
  git::Objects& objects = session.objects();
  const PullRequest& pull = check.pull;
  git::Oid parent = session.origin().fetch_branch(pull.base);
  git::Oid tree = objects.tree_of(git::Oid(pull.head_commit));
  const git::Merge merge =
      git::merge_trees(session.repo(), {objects.tree_of(fork), objects.tree_of(parent), tree});
  if (merge.conflicts.empty()) {
    tree = merge.tree;
  } else {
    parent = fork;
    check.warnings.push_back(
        fmt::format("it conflicts with {}, so it is tried as it was written", pull.base));
  }
  return {pull.number, {objects.write_carrier(tree, {parent}, "trial")}, pull.title, pull};
}

Result try_backport(pipeline::Session& session, const pipeline::Wish& wish, const Change& change) {
  const pipeline::Options options;
  pipeline::Job job = pipeline::plan_backport(session, options, wish.target, wish.asked, {change});
  if (job.is_live()) {
    pipeline::guard(job, [&] {
      // The remote lacks a trial commit, so it cannot be asked for that commit's history later on.
      session.origin().connect({*job.result.base, session.origin().fetch_branch(change.pull->base)});
      pipeline::choose_regenerated(session, options, job, nullptr);
      const pick::Context context = pipeline::context_of(session, options, job);
      pick::compose(context, job.work);
      if (!job.work.conflicts.empty()) pipeline::note_prerequisites(session, context, job);
      pipeline::record_composition(session, options, job);
    });
  }
  Result result = std::move(job.result);
  result.head.reset();
  result.branch.clear();
  if (!change.pull->merged) {
    result.sources[0].commits = {git::Oid(change.pull->head_commit)};
    result.unpicked.clear();
    result.reproduce.clear();
  }
  return result;
}

std::vector<pipeline::Wish> wishes_to_try(pipeline::Session& session, Check& check, const Strings& targets) {
  std::vector<pipeline::Wish> wishes;
  for (const auto& target : targets) wishes.push_back({target, pipeline::Asked::explicitly});
  if (!targets.empty()) return wishes;
  wishes = pipeline::labelled_wishes(session, check.pull);
  if (const auto why = pipeline::why_labels_are_ignored(session, check.pull); why && !wishes.empty()) {
    check.warnings.push_back(
        fmt::format("its backport labels ask for nothing, since it is not for {}", session.source_branch()));
    wishes.clear();
  }
  return wishes;
}

}  // namespace

bool Check::has_conflicts() const {
  return std::any_of(results.begin(), results.end(),
                     [](const auto& result) { return result.needs_person(); });
}

Check check_pull(pipeline::Session& session, const PullRequest& pull, const Strings& targets) {
  Check check{pull};
  pipeline::require_some_target(session, targets);
  std::optional<Change> change;
  git::Oid before;
  git::Oid after(pull.head_commit);
  if (pull.merged) {
    change = pipeline::landed_changes(session, {pull}, {}).at(0);
    after = change->commits.back();
    before = session.objects().commit(change->commits[0]).parents.at(0);
  } else {
    const auto fork = session.origin().connect({after, session.origin().fetch_branch(pull.base)});
    if (!fork) {
      throw Error(ErrorKind::refused, fmt::format("#{} shares no history with {}", pull.number, pull.base),
                  "Rebase it onto its base.");
    }
    before = *fork;
    check_base(session, check);
  }
  // All else would be about the commits that it drags along.
  if (!check.right_base.empty()) return check;

  for (const auto& wish : wishes_to_try(session, check, targets)) {
    if (!change) change = would_land(session, check, before);
    check.results.push_back(try_backport(session, wish, *change));
  }
  if (pull.base != session.source_branch()) {
    compare_with_sources(session, check, before, after);
    check_branch_rules(session, check, before, after);
  }
  return check;
}

}  // namespace backhaul::bot
