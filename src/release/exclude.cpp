#include "release/exclude.hpp"

#include <fmt/format.h>

#include "forge/failure.hpp"
#include "history/exclusions.hpp"
#include "policy/load.hpp"
#include "release/policy_change.hpp"
#include "report/escape.hpp"
#include "request/policy_file.hpp"

namespace backhaul::release {
namespace {

constexpr std::string_view exclusions_branch = "backhaul-exclusions";

/// How the policy names a change: by its number where history knows it by that, or else by its commits.
Strings names_in_policy(const git::Objects& objects, const std::string& source, const Change& change) {
  if (change.pr && (!change.pull || change.pull->base == source ||
                    pr_in_subject(objects.commit(change.commits.back()).subject()) == change.pr))
    return {std::to_string(*change.pr)};
  Strings names;
  for (const auto& commit : change.commits) names.push_back(commit.hex());
  return names;
}

bool lists(const std::vector<policy::Exclusion>& exclusions, const std::string& change) {
  return std::any_of(exclusions.begin(), exclusions.end(),
                     [&](const auto& one) { return one.change == change; });
}

policy::Policy policy_at(const git::Objects& objects, const git::Oid& commit) {
  const git::Oid tree = objects.tree_of(commit);
  const std::string path = request::policy_path_in(objects, tree);
  return path.empty() ? policy::Policy() : policy::parse(objects.content(objects.leaf(tree, path)), path);
}

/// The exclusions that `head` adds, and that the default branch does not have yet.
Exclusions proposed_by(git::Clone& clone, const policy::Policy& policy, const git::Oid& head) {
  git::Origin& origin = clone.origin();
  if (clone.is_online()) origin.fetch({head});
  const auto base = origin.connect({head, origin.fetch_branch(origin.default_branch())});
  const policy::Policy before = base ? policy_at(clone.objects(), *base) : policy;
  const policy::Policy after = policy_at(clone.objects(), head);
  Exclusions proposed;
  for (const auto& branch : after.branches) {
    for (const auto& one : branch.exclude) {
      if (!lists(before.branch(branch.name).exclude, one.change) &&
          !lists(policy.branch(branch.name).exclude, one.change))
        proposed[branch.name].push_back(one);
    }
  }
  return proposed;
}

/// What earlier runs have proposed, and where this one can add to it.
struct Pending {
  std::string branch{exclusions_branch};
  Exclusions exclusions;
  /// Pull requests that people have changed, which are left as they are.
  std::vector<std::pair<PullRequest, Exclusions>> taken_over;
};

Pending find_pending(backport::Pipeline& pipeline) {
  git::Clone& clone = pipeline.clone;
  Pending pending;
  if (!clone.is_online()) {
    if (const auto head = clone.repo().resolve("refs/heads/" + pending.branch))
      pending.exclusions = proposed_by(clone, pipeline.policy, *head);
    return pending;
  }
  forge::Forge& forge = *pipeline.forge();
  request::BackportPulls pulls(clone, pipeline.policy, forge);
  Strings taken;
  for (const auto& listed : pulls.open(pipeline.policy.target(clone.origin().default_branch()))) {
    if (!listed.head.starts_with(exclusions_branch) || !pulls.is_from_here(listed)) continue;
    // The list is read once, and this run may have added to the pull request since.
    const PullRequest pull = forge.get_pull(listed.number);
    forge.remember(pull);
    if (!pull.open) continue;
    Exclusions proposed = proposed_by(clone, pipeline.policy, git::Oid(pull.head_commit));
    if (pulls.should_rebuild(pull, {.operation = Operation::exclude}, pipeline.options)) {
      pending.branch = pull.head;
      pending.exclusions = std::move(proposed);
      return pending;
    }
    taken.push_back(pull.head);
    pending.taken_over.emplace_back(pull, std::move(proposed));
  }
  // A branch that people changed may outlive its pull request.
  const auto is_taken = [&] {
    const auto earlier =
        clone.origin().tip(pending.branch)
            ? pulls.from_branch(pending.branch, pipeline.policy.target(pipeline.policy.source))
            : std::vector<PullRequest>();
    return has(taken, pending.branch) ||
           (!earlier.empty() && std::none_of(earlier.begin(), earlier.end(), [&](const PullRequest& pull) {
             return is_untouched(pull) && pull.head_commit == clone.origin().tip(pending.branch)->hex();
           }));
  };
  for (int count = 2; is_taken(); ++count) pending.branch = fmt::format("{}-{}", exclusions_branch, count);
  return pending;
}

std::string list_in_markdown(const Exclusions& exclusions) {
  std::string text = "Records that these changes are not owed:\n";
  for (const auto& [branch, its_exclusions] : exclusions) {
    for (const auto& one : its_exclusions) {
      text += fmt::format("\n- {}{} on {}: {}", git::Oid::is_valid(one.change) ? "" : "#", one.change,
                          report::md_code(branch), report::md_inert(one.reason));
    }
  }
  return text;
}

}  // namespace

std::string checked_reason(const std::string& reason) {
  static const Pattern blanks(R"([\x00-\x20\x7f]+)");
  std::string text(trim(blanks.replace(reason, " ")));
  if (!text.empty()) return text;
  throw Error(ErrorKind::usage, "an exclusion needs a reason",
              "Say why with --reason, as in --reason 'needs the new allocator'.");
}

void note_open_exclusions(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                          history::BranchStatus& status) {
  // A downstream repository has no say in the policy.
  if (forge == nullptr || &forge->downstream() != forge || status.blockers().empty()) return;
  request::BackportPulls pulls(clone, policy, *forge);
  for (const auto& pull : pulls.open(policy.target(clone.origin().default_branch()))) {
    if (!pull.head.starts_with(exclusions_branch) || !pulls.is_from_here(pull)) continue;
    policy::Branch proposed;
    warn_on_error(status.warnings, fmt::format("read the exclusions in #{}", pull.number), [&] {
      proposed.exclude = proposed_by(clone, policy, git::Oid(pull.head_commit))[status.name];
    });
    for (auto& one : status.changes) {
      if (!one.blocks() || history::find_exclusion(proposed, one.change.pr, one.change.commits) == nullptr)
        continue;
      one.open_exclusion = pull.number;
      one.evidence += fmt::format("; #{} is open to exclude it", pull.number);
      one.next = "merge or close " + pull.url;
      one.alternative.clear();
    }
  }
}

Results run_exclude(backport::Pipeline& pipeline, const Changes& changes, const std::string& reason) {
  git::Clone& clone = pipeline.clone;
  const policy::Policy& policy = pipeline.policy;
  const std::string why = checked_reason(reason);
  if (pipeline.options.targets.empty())
    throw Error(ErrorKind::usage, "`exclude` needs a release branch", "Name it with --to.");
  for (const auto& target : pipeline.options.targets) clone.origin().fetch_branch(target);

  Pending pending = find_pending(pipeline);
  Result unchanged{.target = clone.origin().default_branch(), .status = Status::present};
  bool needs_change = false;
  const auto record = [&](const std::string& target, const std::string& name) {
    for (auto& [pull, proposed] : pending.taken_over) {
      if (!lists(proposed[target], name)) continue;
      unchanged.status = Status::open;
      unchanged.pull_request = PullLink{pull.number, pull.url, pull.draft};
      return;
    }
    needs_change = true;
    auto& exclusions = pending.exclusions[target];
    if (!lists(exclusions, name)) exclusions.push_back({name});
    for (auto& one : exclusions) {
      if (one.change == name) one.reason = why;
    }
  };
  for (const auto& target : pipeline.options.targets) {
    const policy::Branch branch = policy.branch(target);
    for (const auto& change : changes) {
      const policy::Exclusion* earlier = history::find_exclusion(branch, change.pr, {change.commits.back()});
      if (earlier == nullptr) {
        for (const auto& name : names_in_policy(clone.objects(), policy.source, change)) record(target, name);
      } else if (earlier->reason != why) {
        unchanged.warnings.push_back(fmt::format("{} excludes {} already, and keeps its reason: {}", target,
                                                 change.reference(), earlier->reason));
      }
    }
  }
  if (!needs_change) return {unchanged};

  const PolicyEdit edit{.exclusions = pending.exclusions};
  require_own_policy(clone, policy, edit);
  Result result =
      run_policy_change(pipeline, {Operation::exclude, edit, pending.branch,
                                   "Exclude changes from backporting", list_in_markdown(edit.exclusions)});
  append(result.warnings, unchanged.warnings);
  for (const auto& other : pending.taken_over) {
    result.warnings.push_back(fmt::format(
        "someone has changed #{}, so these exclusions have a pull request of their own", other.first.number));
  }
  return {result};
}

}  // namespace backhaul::release
