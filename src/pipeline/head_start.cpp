#include "pipeline/head_start.hpp"

#include "pick/landed.hpp"
#include "pipeline/changes.hpp"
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

Strings likely_targets(Session& session, const PullRequest& pull, const Strings& named) {
  if (!pull.merged || !git::Oid::is_valid(pull.merge_commit)) return {};
  Strings targets = named;
  if (targets.empty() && !pull.labels.empty()) {
    const policy::Policy guess = policy_at_hand(session);
    for (const auto& label : pull.labels) append(targets, guess.targets_of(label));
  }
  if (targets.empty()) {
    // Most other label patterns end in the branch too.
    static const Pattern wordy(R"((?i)\b(?:back-?)?port\b.* (\S+)$)");
    for (const auto& label : pull.labels) {
      if (const auto found = wordy.find(label)) targets.emplace_back((*found)[1]);
    }
  }
  std::erase_if(targets, [](const std::string& name) { return !git::is_branch_name(name); });
  return targets;
}

}  // namespace

void fetch_ahead(Session& session, const PullRequest& pull, const Strings& named) {
  if (!session.repo().is_shallow()) return;
  if (const Strings targets = likely_targets(session, pull, named); !targets.empty())
    session.origin().fetch_ahead(git::Oid(pull.merge_commit), targets, pick::landing_depth(pull));
}

void read_ahead(Session& session, const PullRequest& pull, const Strings& named) {
  const auto tip = session.origin().tip(session.origin().default_branch());
  if (!tip || session.objects().has(*tip)) return;
  try {
    if (const Strings targets = likely_targets(session, pull, named); !targets.empty())
      landed_changes(session, {pull}, targets);
  } catch (const Error& error) {
    // If it is wanted after all, the refusal comes again where its author gets to hear of it.
    if (error.kind() != ErrorKind::refused) throw;
  }
}

}  // namespace backhaul::pipeline
