#include "backport/other_backports.hpp"

#include <fmt/format.h>

#include "forge/failure.hpp"
#include "git/range.hpp"
#include "history/claims.hpp"
#include "model/change.hpp"
#include "pick/newer_backport.hpp"
#include "request/pulls.hpp"
#include "saved/pause.hpp"
#include "saved/paused_work.hpp"

namespace backhaul::backport {
namespace {

using OtherBackports = std::vector<pick::OtherBackport>;

/// The branch that `name` is for, if it is the name of the plan's branch with another target in it.
std::optional<std::string> target_in(const std::string& name, const Plan& plan, git::Origin& origin) {
  const size_t at = plan.branch.rfind(plan.target.name);
  if (at == std::string::npos) return std::nullopt;
  const std::string start = plan.branch.substr(0, at);
  const std::string end = plan.branch.substr(at + plan.target.name.size());
  if (name.size() <= start.size() + end.size() || !name.starts_with(start) || !name.ends_with(end))
    return std::nullopt;
  std::string target = name.substr(start.size(), name.size() - start.size() - end.size());
  return target != plan.target.name && origin.branches().contains(target) ? std::optional(target)
                                                                          : std::nullopt;
}

void add_branch(git::Clone& clone, const std::string& target, const git::Oid& head, const std::string& where,
                OtherBackports& found) {
  if (const auto base = clone.origin().connect({clone.origin().fetch_branch(target), head}))
    found.push_back(as_other_backport(clone.repo(), target, *base, head, where));
}

/// Only from branches that take write access to push to, since their code runs in the steps.
void add_open(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
              const pick::Context& context, const Plan& plan, OtherBackports& found) {
  Strings targets = pick::newer_branches(context);
  for (const auto& branch : clone.origin().branches()) {
    if (const auto target = target_in(branch.first, plan, clone.origin())) add_once(targets, *target);
  }
  if (targets.empty()) return;
  request::BackportPulls pulls(clone, policy, forge);
  for (const auto& target : targets) {
    for (const auto& pull : pulls.open(policy.target(target))) {
      const bool is_ours = pulls.is_from_here(pull) ||
                           equal_ignoring_case(pull.head_repository, forge.downstream().site().repository);
      const bool has_change = std::any_of(
          plan.sources.begin(), plan.sources.end(),
          [&](const Change& change) { return history::claim_on(pull, change) != history::Claim::none; });
      if (!is_ours || !has_change || !git::Oid::is_valid(pull.head_commit)) continue;
      clone.origin().fetch({git::Oid(pull.head_commit)}, 2);
      add_branch(clone, target, git::Oid(pull.head_commit), fmt::format("#{}", pull.number), found);
    }
  }
}

void add_local(git::Clone& clone, const Plan& plan, OtherBackports& found) {
  for (const auto& line :
       split(clone.repo().run({{"for-each-ref", "--format=%(objectname)%(refname:lstrip=2)", "refs/heads/"}}),
             '\n')) {
    const std::string name = line.substr(40);
    if (const auto target = target_in(name, plan, clone.origin()))
      add_branch(clone, *target, git::Oid(line.substr(0, 40)), "the local branch " + name, found);
  }
}

/// A paused backport offers the commits before its conflict and, once the worktree settles it, that commit
/// too.
void add_paused(const git::Repository& repo, const saved::PauseFolder& folder, const Plan& plan,
                OtherBackports& found) {
  const saved::PausedState state = saved::open_pause(folder);
  const git::Oids own = commits_of(plan.sources);
  const git::Oids theirs = commits_of(state.plan.sources);
  if (state.plan.target.name == plan.target.name ||
      std::find_first_of(own.begin(), own.end(), theirs.begin(), theirs.end()) == own.end())
    return;
  // Of two that are paused side by side, only the newer one leads.
  if (fs::exists(saved::pause_folder(repo, plan.branch).path) &&
      !pick::is_newer_branch(state.plan.target.name, plan.target.name))
    return;
  const Composition& work = state.candidate.work;
  const saved::PausedWork done = saved::read_paused_work(repo, folder, work);
  const git::Oid head = done.objection ? work.head
                                       : repo.objects().write_carrier(done.worktree.tree, {work.head},
                                                                      origin_line(work.remaining.at(0)));
  found.push_back(as_other_backport(repo, state.plan.target.name, state.candidate.base, head, "paused"));
}

}  // namespace

pick::OtherBackport as_other_backport(const git::Repository& repo, const std::string& target,
                                      const git::Oid& base, const git::Oid& head, std::string where) {
  return {target, git::first_parent_range(repo, base, head), std::move(where)};
}

OtherBackports find_other_backports(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                                    const pick::Context& context, const Plan& plan) {
  OtherBackports found;
  // Whatever is wrong with another backport only costs this one the chance to reuse it.
  const auto search = [&](const std::function<void()>& add) {
    if (const auto stop = catch_failure(add))
      clone.progress().detail(fmt::format("another backport cannot be reused: {}", stop->error->what()));
  };
  if (forge != nullptr) search([&] { add_open(clone, policy, *forge, context, plan, found); });
  search([&] { add_local(clone, plan, found); });
  for (const auto& folder : saved::list_pauses(clone.repo()))
    search([&] { add_paused(clone.repo(), folder, plan, found); });
  return found;
}

}  // namespace backhaul::backport
