#include "backport/histories.hpp"

#include "backport/compose.hpp"
#include "concerns/concerns.hpp"
#include "forge/failure.hpp"
#include "pick/ladder.hpp"
#include "request/changes.hpp"
#include "request/pulls.hpp"

namespace backhaul::backport {
namespace {

/// It makes no commit, which might need a signature, and settles only what needs no other backport.
history::Trial try_pick(git::Clone& clone, const policy::Policy& policy, const std::string& target,
                        const git::Oid& commit, const git::Oid& onto) {
  git::Objects& objects = clone.objects();
  pick::Context context = context_for(clone, policy, {}, target, onto);
  context.reuse = false;
  for (const auto& step : context.branch.steps.generate) {
    if (!step.run.empty()) append(context.regenerated, step.outputs);
  }
  const git::Oid tree = objects.tree_of(onto);
  const pick::Attempt attempt = pick::apply_commit(context, objects.commit(commit), tree);
  history::Trial trial;
  for (const auto& conflict : attempt.conflicts) trial.conflicts.push_back(conflict.path);
  trial.changed = objects.changed_paths(tree, attempt.tree);
  std::erase_if(trial.changed, [&](const std::string& path) { return has(trial.conflicts, path); });
  if (!trial.conflicts.empty()) return trial;
  const Composition composition{
      .head = attempt.tree == tree ? onto : objects.write_carrier(attempt.tree, {onto}, "trial"),
      .resolutions = attempt.resolutions,
      .held = attempt.held};
  trial.drops_substance = !concerns::find_dropped(context, {commit}, composition).empty();
  trial.changes_nothing = attempt.tree == tree && attempt.held.empty();
  trial.is_ruled_out = is_ruled_out(objects, {commit}, attempt.resolutions);
  return trial;
}

std::string repository_of(git::Clone& clone, forge::Forge* forge) {
  if (forge != nullptr) return forge->site().repository;
  return forge::parse_remote_url(clone.repo().remote_url(clone.origin().remote()).value_or("")).repository;
}

}  // namespace

history::BranchHistory& Histories::of(const std::string& branch) {
  const git::Oid tip = clone_.origin().fetch_branch(branch);
  const auto known = histories_.find(branch);
  if (known != histories_.end() && known->second.tip() == tip) return known->second;
  histories_.erase(branch);

  forge::Forge* forge = forge_();
  std::optional<history::ForgeAccess> access;
  if (forge != nullptr) {
    access.emplace(
        history::ForgeAccess{*forge,
                             [this, forge](const PullRequest& pull) {
                               return request::BackportPulls(clone_, policy_, *forge).is_believed(pull);
                             },
                             [this, forge](const PullRequest& pull) {
                               return commits_of(request::ChangeReader(clone_, forge).landed({pull}));
                             }});
  }
  const auto try_here = [this, branch](const git::Oid& commit, const git::Oid& onto) {
    std::optional<history::Trial> trial;
    // A clone may lack a file that the pick needs. The verdict then rests on history alone.
    catch_failure([&] { trial = try_pick(clone_, policy_, branch, commit, onto); });
    return trial;
  };
  const history::Comparison comparison{.repo = clone_.repo(),
                                       .origin = clone_.origin(),
                                       .policy = policy_,
                                       .branch = policy_.branch(branch),
                                       .tip = tip,
                                       .source = clone_.origin().source_name(policy_.source),
                                       .repository = repository_of(clone_, forge)};
  return histories_.try_emplace(branch, comparison, access, try_here).first->second;
}

pick::Context Histories::inform(pick::Context context, const Changes& sources) {
  context.holder_of = [this, sources, target = context.branch.name](const git::Oid& commit, bool conflicts) {
    history::BranchHistory& history = of(target);
    const auto look = conflicts ? history::Look::thorough : history::Look::quick;
    const auto its = std::find_if(sources.begin(), sources.end(),
                                  [&](const Change& change) { return has(change.commits, commit); });
    if (its == sources.end())
      return history.holder_of(change_of_commit(clone_.objects().commit(commit)), commit, look);
    auto holder = history.holder_of(*its, commit, look);
    // The target will no longer have it after a revert that this backport makes first.
    for (auto earlier = sources.begin(); holder && earlier != its; ++earlier) {
      for (const auto& status : history.about(*earlier, history::Look::quick)) {
        if (!status.reverts.empty() && status.state != history::State::backported)
          return std::optional<git::Oid>();
      }
    }
    return holder;
  };
  context.pick_on = [this](const std::string& branch, const git::Oid& commit) {
    return of(branch).pick_of(commit);
  };
  return context;
}

}  // namespace backhaul::backport
