#include <fmt/format.h>

#include "backport/destination.hpp"
#include "setup/doctor.hpp"

namespace backhaul::setup {
namespace {

/// A dry run asks the server for permission and sends nothing.
void examine_push(git::Clone& clone, const std::string& remote, Findings& findings) {
  const git::Oid tip = clone.origin().fetch_branch(clone.origin().default_branch());
  const Exit exit = clone.repo().attempt(
      {.args = {"push", "--dry-run", "--force", "--", remote, tip.hex() + ":refs/heads/backhaul-doctor"},
       .may_prompt = true});
  findings.push_back(
      exit.ok() ? Finding{"push", Health::ok, "git may push to " + remote}
                : Finding{"push", Health::problem,
                          fmt::format("git may not push to {}: {}", remote, first_line(trim(exit.err))),
                          "Use a token with `contents: write`, or name your fork in `pull_request.fork`."});
}

void examine_app_token(Findings& findings) {
  findings.push_back(
      {"token", Health::warning,
       "GitHub does not say whether an App's token or GITHUB_TOKEN may open pull requests",
       "It needs `pull-requests: write`. GITHUB_TOKEN also needs the repository setting 'Allow GitHub "
       "Actions to create and approve pull requests'."});
  findings.push_back({"workflows", Health::warning, "GITHUB_TOKEN cannot push a change to .github/workflows",
                      "Use an App's token with `workflows: write` to backport those."});
  findings.push_back({"ci", Health::warning,
                      "CI waits for approval on a pull request that GITHUB_TOKEN opens",
                      "Use an App's token, and CI starts by itself."});
}

void examine_user_token(const std::string& login, const std::optional<Strings>& listed, Findings& findings) {
  findings.push_back({"ci", Health::ok, "CI starts on pull requests that " + login + " opens"});
  if (!listed) {
    findings.push_back({"token", Health::warning,
                        "GitHub does not list the permissions of a fine-grained token",
                        "It needs write access to Pull requests, and to Workflows for changes to those."});
    return;
  }
  const Strings& scopes = *listed;
  findings.push_back(has(scopes, "repo") || has(scopes, "public_repo")
                         ? Finding{"token", Health::ok, login + " may open pull requests"}
                         : Finding{"token", Health::problem,
                                   "it lacks the scope `repo`, so it cannot open pull requests",
                                   "Run `gh auth refresh --scopes repo`, or make a token with that scope."});
  findings.push_back(
      has(scopes, "workflow")
          ? Finding{"workflows", Health::ok, "the token may change workflows"}
          : Finding{"workflows", Health::warning, "the token cannot push a change to .github/workflows",
                    "Run `gh auth refresh --scopes workflow`, or make a token with that scope."});
}

}  // namespace

forge::Access examine_token(forge::Forge& forge, Findings& findings) {
  forge::Access access = forge.describe_access();
  access.user ? examine_user_token(*access.user, access.scopes, findings) : examine_app_token(findings);
  return access;
}

void examine_repository(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                        const forge::Access& access, Findings& findings) {
  examine_push(clone, backport::push_remote(clone, policy, &forge).remote(), findings);
  if (policy.pull_request.auto_merge != policy::AutoMerge::off && !access.allows_auto_merge) {
    findings.push_back({"policy", Health::problem,
                        "it asks for auto-merge, which the repository does not allow",
                        "Turn on 'Allow auto-merge' in the repository's settings."});
  }
  if (clone.repo().config_flag("commit.gpgsign")) return;
  for (const auto& name : policy.release_branches()) {
    if (!forge.requires_signatures(name)) continue;
    findings.push_back({"git", Health::problem, name + " requires signed commits, and git does not sign here",
                        "Set commit.gpgsign and user.signingkey."});
  }
}

void examine_labels(git::Origin& origin, const policy::Policy& policy, forge::Forge& forge,
                    Findings& findings) {
  const Strings labels = forge.list_labels();
  std::map<std::string, Strings> asking;
  for (const auto& label : labels) {
    for (const auto& target : policy.targets_of(label)) asking[lower(target)].push_back(label);
  }
  for (const auto& name : policy.release_branches()) {
    const policy::Branch branch = policy.branch(name);
    const Strings& known = asking[lower(name)];
    for (const auto& label : branch.labels) {
      if (std::any_of(known.begin(), known.end(),
                      [&](const auto& real) { return equal_ignoring_case(real, label); }))
        continue;
      const auto near = nearest(label, labels);
      findings.push_back(
          {"labels", Health::problem, fmt::format("the label '{}' of {} does not exist", label, name),
           near ? fmt::format("Did you mean '{}'?", *near) : "Run: gh label create " + shell_quote(label)});
    }
    if (!known.empty()) {
      findings.push_back({"labels", Health::ok, fmt::format("{} asks for {}", summarise(known), name)});
    } else if (branch.labels.empty() && branch.state == policy::State::active) {
      const std::string usual = "backport " + name;
      findings.push_back({"labels", Health::warning, "no label asks for " + name,
                          policy.targets_of(usual).empty() ? "Create one that matches `label_pattern`."
                                                           : "Run: gh label create " + shell_quote(usual)});
    }
  }
  for (const auto& branch : origin.branches()) asking.erase(lower(branch.first));
  for (const auto& branch : policy.branches) asking.erase(lower(branch.name));
  for (const auto& [target, its_labels] : asking) {
    findings.push_back(
        {"labels", Health::warning,
         fmt::format("'{}' asks for the branch {}, which does not exist", its_labels[0], target),
         "Rename or delete the label, or list the branch as `retired`."});
  }
}

}  // namespace backhaul::setup
