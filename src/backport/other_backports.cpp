#include "backport/other_backports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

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

/// Whatever is wrong with another backport only costs this one the chance to reuse it.
void if_readable(git::Clone& clone, const std::function<void()>& read) {
  if (const auto stop = catch_failure(read))
    clone.progress().detail(fmt::format("another backport cannot be reused: {}", stop->error->what()));
}

/// The local and paused backports of one of the plan's commits, without those that hold an unpublished change
/// that the plan does not.
std::vector<saved::Record> shareable_records(git::Clone& clone, publish::Privacy& privacy, const Plan& plan) {
  std::vector<saved::Record> records;
  const git::Oids own = commits_of(plan.sources);
  const auto consider = [&](const saved::Record& record) {
    Changes others;
    for (const auto& id : commits_of(record.plan.sources)) {
      if (!has(own, id)) others.push_back({.commits = {id}});
    }
    if (others.size() < commits_of(record.plan.sources).size() && privacy.unpublished_among(others).empty())
      records.push_back(record);
  };
  for (const auto& branch : saved::list_local_backports(clone.repo()))
    if_readable(clone, [&] { consider(saved::load_local_backport(clone.repo(), branch)); });
  for (const auto& folder : saved::list_pauses(clone.repo()))
    if_readable(clone, [&] { consider(saved::open_pause(folder)); });
  return records;
}

/// The last commit that a record has to offer. Commits that a person made are unpublished, and never count. A
/// pause offers those before its conflict and, once the files in the worktree settle it, that one too.
std::optional<git::Oid> offered_head(const git::Repository& repo, const saved::Record& record,
                                     const Plan& plan) {
  if (const auto& made = record.verification) {
    const git::Oid tip = repo.resolve("refs/heads/" + record.plan.branch).value();
    return repo.is_ancestor(made->head, tip) ? std::optional(made->head) : std::nullopt;
  }
  // Of two that are paused side by side, only the newer one leads.
  if (fs::exists(saved::pause_folder(repo, plan.branch).path) &&
      !pick::is_newer_branch(record.plan.target.name, plan.target.name))
    return std::nullopt;
  const Composition& work = record.candidate.work;
  const auto done = saved::read_paused_work(repo, saved::pause_folder(repo, record.plan.branch), work);
  if (done.objection || done.worktree.head != work.head) return work.head;
  return repo.objects().write_carrier(done.worktree.tree, {work.head}, origin_line(work.remaining.at(0)));
}

void add_recorded(git::Clone& clone, publish::Privacy& privacy, const saved::Record& record, const Plan& plan,
                  OtherBackports& found) {
  const Target& target = record.plan.target;
  const auto head = target.name == plan.target.name ? std::nullopt : offered_head(clone.repo(), record, plan);
  const git::Oid& base = record.candidate.base;
  if (!head || clone.origin().connect({clone.origin().fetch_branch(target.branch), base}) != base ||
      quotes_unpublished(clone, privacy, plan, clone.objects().tree_of(base), clone.objects().tree_of(*head)))
    return;
  add_branch(clone, target.name, *head,
             record.verification ? "the local branch " + record.plan.branch : "paused", found);
}

/// The lines of a file that are in none of the `known` versions of it.
std::set<std::string> lines_beyond(const git::Objects& objects, const std::string& path, const git::Oid& tree,
                                   const git::Oids& known) {
  std::set<std::string> lines;
  for (const auto& line : split(objects.content(objects.leaf(tree, path)), '\n')) lines.emplace(trim(line));
  for (const auto& other : known) {
    for (const auto& line : split(objects.content(objects.leaf(other, path)), '\n'))
      lines.erase(std::string(trim(line)));
  }
  lines.erase("");
  return lines;
}

/// The commits that change `path`, and that are in this clone but not on its remote.
git::Oids unpushed_commits(git::Clone& clone, const std::string& path) {
  git::Call list{{"rev-list", "--stdin", "--full-history", "--no-merges", "--exclude=refs/backhaul/*",
                  "--exclude=refs/tags/*", "--all", "--not", "--remotes=" + clone.origin().remote(), "--",
                  path}};
  for (const auto& [name, tip] : clone.origin().branches()) {
    if (clone.is_online() && clone.objects().has(tip)) list.input += "^" + tip.hex() + "\n";
  }
  return clone.repo().run_for_ids(list);
}

}  // namespace

pick::OtherBackport as_other_backport(const git::Repository& repo, const std::string& target,
                                      const git::Oid& base, const git::Oid& head, std::string where) {
  return {target, git::first_parent_range(repo, base, head), std::move(where)};
}

OtherBackports find_other_backports(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                                    publish::Privacy& privacy, const pick::Context& context,
                                    const Plan& plan) {
  OtherBackports found;
  if (forge != nullptr) if_readable(clone, [&] { add_open(clone, policy, *forge, context, plan, found); });
  for (const auto& record : shareable_records(clone, privacy, plan))
    if_readable(clone, [&] { add_recorded(clone, privacy, record, plan, found); });
  return found;
}

bool quotes_unpublished(git::Clone& clone, publish::Privacy& privacy, const Plan& plan,
                        const git::Oid& before, const git::Oid& after) {
  const git::Objects& objects = clone.objects();
  git::Oids harmless = commits_of(plan.sources);
  git::Oids known{before};
  for (const auto& id : harmless) known.push_back(objects.tree_of(id));
  for (const auto& record : shareable_records(clone, privacy, plan)) {
    const git::Oid& head = record.verification ? record.verification->head : record.candidate.work.head;
    if (objects.has(head))
      append(harmless, git::first_parent_range(clone.repo(), record.candidate.base, head));
  }
  for (const auto& path : objects.changed_paths(before, after)) {
    const auto brought = lines_beyond(objects, path, after, known);
    for (const auto& id : brought.empty() ? git::Oids() : unpushed_commits(clone, path)) {
      const git::Commit commit = objects.commit(id);
      if (has(harmless, id) || (!commit.parents.empty() && !objects.has(commit.parents[0]))) continue;
      if (std::ranges::any_of(lines_beyond(objects, path, commit.tree, {objects.parent_tree(commit)}),
                              [&](const std::string& line) { return brought.contains(line); }))
        return true;
    }
  }
  return false;
}

}  // namespace backhaul::backport
