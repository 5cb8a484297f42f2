#include "request/labels.hpp"

#include <fmt/format.h>

#include "forge/failure.hpp"
#include "policy/labels.hpp"

namespace backhaul::request {
namespace {

/// Labels match whatever their case, so `Backport REL` asks for the branch `rel`.
std::string spelling_of(git::Origin& origin, const std::string& name) {
  if (origin.tip(name)) return name;
  for (const auto& branch : origin.branches()) {
    if (equal_ignoring_case(branch.first, name)) return branch.first;
  }
  return name;
}

}  // namespace

std::vector<RequestedTarget> labelled_targets(git::Origin& origin, const policy::Policy& policy,
                                              const Strings& labels) {
  Strings names;
  for (const auto& label : labels) {
    for (const auto& target : policy.targets_of(label)) add_once(names, spelling_of(origin, target));
  }
  std::vector<RequestedTarget> targets;
  for (const auto& name : names) {
    const bool queued = has(labels, std::string(policy::queue_label_prefix) + name);
    targets.push_back({policy.target(name), queued ? Asked::explicitly : Asked::by_label});
  }
  return targets;
}

std::optional<std::string> why_labels_are_ignored(git::Origin& origin, const policy::Policy& policy,
                                                  const PullRequest& pull, std::string_view remedy) {
  if (pull.base == policy.source) return std::nullopt;
  if (read_marker(pull.body)) {
    return fmt::format("#{} is itself a backport, so its labels are ignored; use {} to backport it anyway",
                       pull.number, remedy);
  }
  // Its base may have been renamed since, or merged into the source.
  const std::string source = origin.source_name(policy.source);
  if (git::Oid::is_valid(pull.merge_commit) && origin.tip(source)) {
    const git::Oid merge(pull.merge_commit);
    std::optional<git::Oid> common;
    // The commit may be gone with its branch.
    catch_failure([&] { common = origin.connect({merge, origin.fetch_branch(source)}); });
    if (common == merge) return std::nullopt;
  }
  return fmt::format(
      "#{} was merged into {} and not {}, so its labels are ignored; use {} to backport it anyway",
      pull.number, pull.base, policy.source, remedy);
}

bool is_wanted(git::Origin& origin, const policy::Policy& policy, const PullRequest& pull,
               const std::string& target) {
  const policy::Branch branch = policy.branch(target);
  const auto asked = labelled_targets(origin, policy, pull.labels);
  const auto is_taken = [&](const RequestedTarget& one) {
    return one.name == target && (branch.state == policy::State::active ||
                                  (branch.state == policy::State::frozen && one.asked == Asked::explicitly));
  };
  // A pull request that was only seen in a list has no base yet.
  return std::any_of(asked.begin(), asked.end(), is_taken) && origin.tip(branch.target().branch) &&
         !policy.is_source(target) && (pull.base.empty() || !why_labels_are_ignored(origin, policy, pull));
}

Strings names_of(const std::vector<RequestedTarget>& targets) {
  Strings names;
  for (const auto& target : targets) names.push_back(target.name);
  return names;
}

}  // namespace backhaul::request
