#include "release/revert.hpp"

#include <fmt/format.h>

#include "backport/branch_status.hpp"
#include "forge/failure.hpp"
#include "git/range.hpp"
#include "history/messages.hpp"
#include "release/exclude.hpp"
#include "release/policy_change.hpp"
#include "report/escape.hpp"

namespace backhaul::release {
namespace {

bool is_picked_only_from(const git::Commit& commit, const git::Oids& sources) {
  const git::Oids origins = origins_in(commit.message);
  const auto is_source = [&](const git::Oid& id) { return has(sources, id); };
  // A squash lists the origins of several commits, while a pick of a pick repeats the earlier ones.
  return !origins.empty() && is_source(origins.back()) &&
         (!contains(commit.message, "\n* ") || std::all_of(origins.begin(), origins.end(), is_source));
}

/// Whether a commit of the branch is there for this change and for no other.
bool is_backport_of(const git::Commit& commit, const Change& change, const history::BranchStatus& branch) {
  if (has(change.commits, commit.id)) return true;
  const bool is_shared = std::any_of(branch.changes.begin(), branch.changes.end(), [&](const auto& other) {
    return !other.is_coincidence && has(other.backports, commit.id) &&
           !has(change.commits, other.change.commits.back());
  });
  return !is_shared &&
         (is_picked_only_from(commit, change.commits) ||
          history::plain_title(change_of_commit(commit).title) == history::plain_title(change.title));
}

/// The branch's commits that hold the change and nothing else, oldest first. Empty if a squash has mixed it
/// with others.
git::Oids own_commits(git::Clone& clone, const Change& change, const git::Oids& holders,
                      const history::BranchStatus& branch) {
  git::Oids own;
  for (const auto& id : holders) {
    const git::Commit holder = clone.objects().commit(id);
    if (is_backport_of(holder, change, branch)) {
      own.push_back(id);
      continue;
    }
    const size_t found = own.size();
    if (holder.parents.size() > 1) {
      for (const auto& inner : git::commits_between(clone.repo(), id, {holder.parents[0]})) {
        if (inner != id && is_picked_only_from(clone.objects().commit(inner), change.commits))
          own.push_back(inner);
      }
    }
    const bool is_cited =
        std::any_of(change.commits.begin(), change.commits.end(),
                    [&](const git::Oid& source) { return contains(holder.message, source.hex()); });
    if (own.size() == found && (id == holders[0] || is_cited)) return {};
  }
  std::sort(own.begin(), own.end(),
            [&](const git::Oid& a, const git::Oid& b) { return a != b && clone.repo().is_ancestor(a, b); });
  return own;
}

backport::ProposalOrStop propose_revert(backport::Pipeline& pipeline, const Change& change,
                                        const std::string& target, const git::Oid& tip,
                                        const std::string& reason) {
  git::Clone& clone = pipeline.clone;
  const auto branch = backport::branch_status(clone, pipeline.policy, pipeline.forge(), target);
  const auto status =
      backport::locate(clone, pipeline.policy, pipeline.forge(), change, {target}).at(0).status;
  if (status.backports.empty() && status.reverted_on_branch) return Stop{Status::present};
  if (status.backports.empty() && status.state != history::State::backported) {
    if (status.left_out == history::Reason::policy) return Stop{Status::present};
    throw Error(ErrorKind::refused, fmt::format("{} does not have {}", target, change.reference()),
                status.open_pull
                    ? fmt::format("Close its backport #{}, and record why with `backhaul exclude`.",
                                  *status.open_pull)
                    : "To record that it is not wanted there, use `backhaul exclude`.");
  }
  const git::Oids own = own_commits(clone, change, status.backports, branch);
  const git::Oids& undone = own.empty() ? change.commits : own;
  const git::Objects& objects = clone.objects();
  git::Oid tree = objects.tree_of(tip);
  Strings lines;
  for (auto id = undone.rbegin(); id != undone.rend(); ++id) {
    const git::Commit commit = objects.commit(*id);
    if (clone.is_online() && !commit.parents.empty()) clone.origin().fetch({commit.parents[0]});
    const git::Merge merge = git::merge_trees(clone.repo(), {commit.tree, tree, objects.parent_tree(commit)});
    if (!merge.conflicts.empty()) {
      return Stop{
          Status::conflict, "",
          Error(ErrorKind::refused,
                fmt::format("later changes to {} conflict with undoing {}", target, change.reference()),
                fmt::format("Revert those first, or run `git revert {}{}` on {} and settle it. Then run this "
                            "again to record the decision.",
                            commit.parents.size() > 1 ? "-m 1 " : "", id->brief(), target)),
          merge.conflicts};
    }
    tree = merge.tree;
    lines.push_back(fmt::format("This reverts commit {}.", id->hex()));
  }
  if (tree == objects.tree_of(tip) && own.empty() && !status.reverted_on_branch &&
      status.state == history::State::partial) {
    throw Error(ErrorKind::refused,
                fmt::format("cannot tell which lines of {} came from {}", target, change.reference()),
                "Undo it by hand, and record why with `backhaul exclude`.");
  }
  const std::string name = change.bare_reference();
  return backport::Proposal{
      .branch = fmt::format("revert-{}-on-{}", name, target),
      .title = fmt::format("Revert \"{}\" on {}", truncate(change.title, 180), target),
      .description = fmt::format("Undoes {} on {}: {}\n\n{}", change.reference(), report::md_code(target),
                                 report::md_inert(reason), join(lines, "\n")),
      .tree = tree,
      .explanation = join(lines, "\n")};
}

}  // namespace

report::Outcomes run_revert(backport::Pipeline& pipeline, const Change& change, const std::string& reason) {
  const policy::Policy& policy = pipeline.policy;
  const Strings& targets = pipeline.options.targets;
  const std::string why = checked_reason(reason.empty() ? "it was reverted on this branch" : reason);
  if (targets.empty() || has(targets, policy.source))
    throw Error(ErrorKind::usage, "`revert` needs a release branch", "Name it with --to.");
  // Excluding a backport's own number would leave its original owed.
  if (const auto originals = change.pull ? backported_pulls(*change.pull) : std::vector<long>();
      !originals.empty() && has(targets, change.pull->base)) {
    throw Error(ErrorKind::usage, fmt::format("{} is a backport of #{}", change.reference(), originals[0]),
                fmt::format("Name the original: `backhaul revert {} --to {}`.", originals[0],
                            shell_quote(change.pull->base)));
  }
  backport::require_some_target(pipeline.clone.origin(), policy, targets);

  auto planned = backport::plan_proposals(pipeline.clone, policy, Operation::revert, targets,
                                          [&](const policy::Branch& branch, const git::Oid& tip) {
                                            return propose_revert(pipeline, change, branch.name, tip, why);
                                          });

  report::Outcomes outcomes;
  Options options = pipeline.options;
  options.targets.clear();
  for (const auto& result : pipeline.run(std::move(planned))) {
    outcomes.push_back(
        report::proposal_outcome(result, "revert " + change.reference(), pipeline.outbox.is_dry_run()));
    if (is_proposed(result)) options.targets.push_back(result.target);
  }
  if (options.targets.empty()) return outcomes;
  backport::Pipeline reverted(pipeline.clone, policy, pipeline.forge, pipeline.outbox, pipeline.settings,
                              options);
  Result record;
  if (const auto failure = catch_failure([&] { record = run_exclude(reverted, {change}, why).at(0); }))
    record = result_of(
        start({.target = policy.target(pipeline.clone.origin().default_branch()), .stop = failure}));
  outcomes.push_back(report::proposal_outcome(
      record, fmt::format("exclude {} from {}", change.reference(), join(options.targets, ", ")),
      pipeline.outbox.is_dry_run()));
  return outcomes;
}

}  // namespace backhaul::release
