#include "pipeline/head_start.hpp"

#include "pick/landed.hpp"
#include "policy/load.hpp"

namespace backhaul::pipeline {
namespace {

/// `--policy`, or what the clone has checked out, which in a job is nearly always the real one.
policy::Policy policy_at_hand(Session& session) {
  if (!session.settings().policy_file.empty()) return session.policy();
  try {
    const auto head = session.repo().resolve("HEAD");
    if (!head || session.repo().promisor()) return {};
    const git::Objects& objects = session.objects();
    const auto file = objects.leaf(objects.tree_of(*head), ".github/backhaul.yml");
    return file ? policy::parse(objects.content(file), "") : policy::Policy();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void fetch_ahead(Session& session, const github::PullRequest& pull, const Strings& named) {
  if (!pull.merged || !git::Oid::is_valid(pull.merge_commit) || !session.repo().is_shallow()) return;
  Strings targets = named;
  if (targets.empty() && !pull.labels.empty()) {
    const policy::Policy guess = policy_at_hand(session);
    for (const auto& label : pull.labels) append(targets, guess.targets_of(label));
  }
  std::erase_if(targets, [](const std::string& name) { return !git::is_branch_name(name); });
  if (!targets.empty())
    session.origin().fetch_ahead(git::Oid(pull.merge_commit), targets, pick::landing_depth(pull));
}

}  // namespace backhaul::pipeline
