#include "check/base.hpp"

#include <fmt/format.h>

#include "forge/advice.hpp"

#include "request/labels.hpp"
#include "versions/component.hpp"

namespace backhaul::check {
namespace {

constexpr size_t max_guessed_branches = 30;

/// Topic branches are left out: building on one of those is deliberate.
Strings long_lived_branches(backport::Pipeline& pipeline, const PullRequest& pull) {
  Strings names{pipeline.policy.source};
  for (const auto& branch : pipeline.policy.branches) add_once(names, branch.name);
  for (const auto& target : request::labelled_targets(pipeline.clone.origin(), pipeline.policy, pull.labels))
    add_once(names, target.name);
  static const Pattern release_like(
      R"((?i)^(?:(?:rel|releases?|stable|maint|maintenance|lts|support|branch)(?:[-/_]?v?\d[\d.]*x?)?|v?\d+\.[\d.]*x?(?:-\w+)?)$)");
  const auto& branches = pipeline.clone.origin().branches();
  const size_t limit = names.size() + max_guessed_branches;
  for (auto branch = branches.rbegin(); branch != branches.rend() && names.size() < limit; ++branch) {
    if (release_like.matches(branch->first)) add_once(names, branch->first);
  }
  std::erase_if(names,
                [&](const auto& name) { return name == pull.base || !pipeline.clone.origin().tip(name); });
  return names;
}

/// How many commits `head` was written on top of that none of `others` has. What it merged in does not count.
long count_beyond(const git::Repository& repo, const git::Oid& head, const git::Oids& others) {
  Strings args{"rev-list", "--count", "--first-parent", head.hex()};
  for (const auto& other : others) args.push_back("^" + other.hex());
  return parse_number(trim(repo.run({args}))).value();
}

void check_version(backport::Pipeline& pipeline, Check& check, const policy::Component& component,
                   const git::Oid& before, const git::Oid& after) {
  const git::Objects& objects = pipeline.clone.objects();
  const auto was = versions::read_version(objects, objects.tree_of(before), component);
  const auto now = versions::read_version(objects, objects.tree_of(after), component);
  if (!now || now == was) return;
  const std::string& branch = check.pull.base;
  const versions::ComponentState state(pipeline.clone.repo(), pipeline.clone.origin(), component,
                                       pipeline.policy.branch(branch), before);
  if (!now->is_on(state.line())) {
    check.problems.push_back({Fault::version_line,
                              fmt::format("it takes {} to {}, which is not on the line {} that {} releases",
                                          component.name, now->text, state.line(), branch),
                              "Keep the branch's own version, or change its `lines` in the policy."});
  } else if (was && !check.sources.empty()) {
    check.warnings.push_back(
        fmt::format("this backport takes {} from {} to {}", component.name, was->text, now->text));
  }
}

}  // namespace

void check_base(backport::Pipeline& pipeline, Check& check) {
  const PullRequest& pull = check.pull;
  const Strings others = long_lived_branches(pipeline, pull);
  if (pull.commits == 1 || others.empty()) return;
  git::Origin& origin = pipeline.clone.origin();
  const git::Oid head(pull.head_commit);
  const git::Oid base = origin.fetch_branch(pull.base);
  git::Oids tips{head, base};
  for (const auto& name : others) tips.push_back(*origin.tip(name));
  origin.connect(tips);

  const long listed = count_beyond(pipeline.clone.repo(), head, {base});
  long own = listed;
  for (const auto& name : others) {
    const long beyond = count_beyond(pipeline.clone.repo(), head, {base, *origin.tip(name)});
    // With no commit of its own, it is a deliberate merge of that branch.
    if (beyond == 0) return check.right_base.clear();
    if (beyond < own) std::tie(own, check.right_base) = std::pair(beyond, name);
  }
  if (check.right_base.empty()) return;
  const long others_count = std::max(pull.commits, listed) - own;
  check.problems.push_back(
      {Fault::wrong_base,
       fmt::format("its base should be {0}: it was branched from {0}, and against {1} it brings {2} along "
                   "with its own {3}",
                   check.right_base, pull.base, counted(others_count, "other commit"), own),
       fmt::format("{}, or rebase its own commits onto {}.",
                   forge::how_to_change_base(pipeline.forge()->site(), pull, check.right_base), pull.base)});
}

void check_branch_rules(backport::Pipeline& pipeline, Check& check, const git::Oid& before,
                        const git::Oid& after) {
  const policy::Branch branch = pipeline.policy.branch(check.pull.base);
  if (branch.state == policy::State::retired) {
    check.problems.push_back({Fault::branch_state,
                              fmt::format("{} is retired and takes no changes", branch.name),
                              "Close it, or change that branch's `state` in the policy."});
  } else if (branch.state == policy::State::frozen) {
    check.warnings.push_back(
        fmt::format("{} is frozen: merge this only if it was asked for explicitly", branch.name));
  }
  for (const auto& component : pipeline.policy.components) {
    try {
      check_version(pipeline, check, component, before, after);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::refused) throw;
      check.warnings.push_back(
          fmt::format("the version of {} cannot be checked: {}", component.name, error.what()));
    }
  }
}

}  // namespace backhaul::check
