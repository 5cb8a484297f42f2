#include "resume/resume_local.hpp"

#include <fmt/format.h>

#include "backport/plan.hpp"
#include "forge/failure.hpp"
#include "git/commit.hpp"
#include "git/range.hpp"
#include "request/naming.hpp"

namespace backhaul::resume {
namespace {

/// The results that the steps gave when the backport was made.
class RecordedSteps : public backport::StepSource {
public:
  explicit RecordedSteps(const saved::LocalBackport& local) : local_(local) {}

  bool will_run(const policy::Step& /*generator*/) override { return true; }
  Resolved resolve(const Composition& /*work*/) override { return {}; }
  Repaired repair(const pick::Context& /*context*/, const Backport& backport) override {
    return {backport.candidate.value(), std::nullopt, local_.repair};
  }
  Verification regenerate(const Plan& /*plan*/, const Candidate& candidate) override {
    return {candidate.work.head, local_.tree, of_kinds({StepKind::generate, StepKind::format})};
  }
  StepResults verify(const git::Oid& /*base*/, const git::Oid& /*head*/) override {
    return of_kinds({StepKind::verify});
  }

private:
  [[nodiscard]] StepResults of_kinds(const std::vector<StepKind>& kinds) const {
    StepResults steps = local_.steps;
    std::erase_if(steps, [&](const StepResult& step) { return !has(kinds, step.kind); });
    return steps;
  }

  const saved::LocalBackport& local_;
};

/// An embargoed commit may have landed through a pull request since, whose metadata is then copied.
Change with_pull_if_landed(backport::Pipeline& pipeline, Change change) {
  const auto pull = change.pr ? pipeline.forge()->find_pull(*change.pr) : std::nullopt;
  if (!pull || pull->merge_commit != change.commits.back().hex())
    return request::ChangeReader(pipeline.clone, pipeline.forge()).with_pull(change);
  change.pull = pull;
  return change;
}

/// The commits of the plan's branch that the target lacks, made again on the target's tip.
git::Oid rebased(git::Clone& clone, const Plan& plan, const git::Oid& tip, const Globs& regenerated) {
  const git::Objects& objects = clone.objects();
  git::Oid head = *plan.base;
  for (const auto& id : git::first_parent_range(clone.repo(), head, tip)) {
    const git::Commit commit = objects.commit(id);
    const git::Oid onto = objects.tree_of(head);
    const git::Merge merge = git::merge_trees(clone.repo(), {objects.parent_tree(commit), onto, commit.tree});
    git::Edits generated;
    for (const auto& conflict : merge.conflicts) {
      generated[conflict.path] = objects.leaf(onto, conflict.path);
      if (any_matches(regenerated, conflict.path)) continue;
      throw Error(ErrorKind::refused,
                  fmt::format("{} has moved, and now conflicts with this backport in {}", plan.target.name,
                              conflict.path),
                  fmt::format("Run `git rebase {} {}`, settle the conflict, and publish it again.",
                              plan.base->brief(), shell_quote(plan.branch)));
    }
    const git::Oid tree = clone.objects().edit_tree(merge.tree, generated);
    if (tree != onto) head = git::write_commit(clone.repo(), {tree, head, commit.message, commit.author});
  }
  return head;
}

/// Whether an earlier run has opened the pull request, with these very files.
bool is_published(backport::Pipeline& pipeline, const Plan& plan, const git::Oid& head) {
  git::Clone& clone = pipeline.clone;
  const auto pull =
      request::BackportPulls(clone, pipeline.policy, *pipeline.forge()).find_open(plan, plan.branch).pull;
  if (!pull || !read_marker(pull->body)) return false;
  const git::Oid pushed(read_marker(pull->body)->head);
  clone.origin().fetch({pushed});
  return clone.objects().tree_of(pushed) == clone.objects().tree_of(head);
}

}  // namespace

Results resume_local(backport::Pipeline& pipeline, const saved::LocalBackport& local) {
  git::Clone& clone = pipeline.clone;
  Plan plan = backport::plan_target(clone.origin(), pipeline.policy, {local.state.plan.target});
  plan.branch = local.state.plan.branch;
  for (const auto& source : local.state.plan.sources)
    plan.sources.push_back(with_pull_if_landed(pipeline, source));
  Backports backports{start(request::with_title(pipeline.policy, plan))};
  Backport& backport = backports[0];
  if (plan.stop) return pipeline.conclude(backports);

  Candidate candidate = local.state.candidate;
  const git::Oid tip = clone.repo().resolve("refs/heads/" + plan.branch).value();
  const bool is_edited = clone.objects().tree_of(tip) != local.tree;
  bool is_done = false;
  fail_on_error(backport, [&] {
    if (clone.origin().connect({candidate.base, *plan.base}) != candidate.base) {
      throw Error(ErrorKind::refused,
                  fmt::format("it was made on {}, which {} on the remote does not have",
                              candidate.base.brief(), plan.target.name),
                  "Publish what it was built on first, or pick it again on the branch as it is now.");
    }
    candidate.work.head =
        clone.repo().is_ancestor(*plan.base, tip) ? tip : rebased(clone, plan, tip, candidate.regenerated);
    is_done = is_published(pipeline, plan, candidate.work.head);
  });
  const bool is_proved = !is_edited && plan.base == candidate.base &&
                         pipeline.policy.file.text == local.state.policy.text &&
                         !any_with(local.steps, StepStatus::deferred);
  if (is_edited) {
    candidate.by_person = true;
    candidate.work.resolutions.push_back({.path = ".",
                                          .rule = Rule::manual,
                                          .needs_review = true,
                                          .detail = "the local branch was changed after backhaul made it"});
  }
  // A person's work that is published already cannot be lost to an open pull request.
  candidate.by_person = candidate.by_person && !is_done;
  candidate.base = *plan.base;
  backport.candidate = candidate;
  backport.repair = local.repair;

  RecordedSteps recorded(local);
  pipeline.prepare(backport, is_proved ? &recorded : nullptr);
  pipeline.deliver(backport);
  return pipeline.conclude(backports);
}

}  // namespace backhaul::resume
