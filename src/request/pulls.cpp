#include "request/pulls.hpp"

#include <fmt/format.h>

#include "history/claims.hpp"
#include "request/destination.hpp"
#include "request/naming.hpp"

namespace backhaul::request {
namespace {

size_t count_claims(const PullRequest& pull, const Changes& changes, history::Claim kind) {
  return std::count_if(changes.begin(), changes.end(),
                       [&](const auto& change) { return history::claim_on(pull, change) == kind; });
}

/// How many of the plan's commits the marker lists.
size_t count_listed(const Plan& plan, const Marker& marker) {
  const git::Oids commits = commits_of(plan.sources);
  return std::count_if(commits.begin(), commits.end(),
                       [&](const git::Oid& id) { return has(marker.commits, id.hex()); });
}

}  // namespace

BackportPulls::BackportPulls(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge)
    : policy_(policy), forge_(forge.downstream()), push_repository_(push_repository(clone, policy, forge)) {}

bool BackportPulls::is_from_here(const PullRequest& pull) const {
  return !pull.head_repository.empty() && equal_ignoring_case(pull.head_repository, push_repository_);
}

bool BackportPulls::is_believed(const PullRequest& pull) const {
  return history::is_trusted(pull, forge_, push_repository_);
}

std::vector<PullRequest> BackportPulls::open(const Target& target) {
  auto pulls = forge_.open_pulls(target.branch);
  std::erase_if(pulls, [&](const PullRequest& pull) { return !is_believed(pull); });
  return pulls;
}

std::vector<PullRequest> BackportPulls::from_branch(const std::string& branch, const Target& target) {
  return forge_.list_pulls({.state = forge::PullQuery::State::any,
                            .head = branch,
                            .head_repository = push_repository_,
                            .base_if_closed = target.branch});
}

bool BackportPulls::has_closed(const Target& target, long source) {
  const auto pulls = forge_.list_pulls({.state = forge::PullQuery::State::closed, .base = target.branch});
  return std::any_of(pulls.begin(), pulls.end(), [&](const PullRequest& pull) {
    return has(history::claimed_pulls(pull), source) && (pull.merged || is_believed(pull));
  });
}

/// Whether the plan is an open backport with more changes added, which it may then replace.
bool BackportPulls::grows(const Plan& plan, const PullRequest& pull) const {
  if (policy_.resolve.dependents != policy::Dependents::join || !can_rebuild(pull)) return false;
  const Marker marker = *read_marker(pull.body);
  const size_t kept = count_listed(plan, marker);
  return kept > 0 && kept == marker.commits.size() && kept < commits_of(plan.sources).size();
}

/// Another name for the plan's branch, if that has one. Offline, a branch is named by the number in a
/// subject, which may be an issue's or another repository's.
std::string BackportPulls::name_by_commits(const Plan& plan) const {
  if (plan.operation != Operation::pick || !contains(policy_.pull_request.branch, "{pr}")) return "";
  Changes commits = plan.sources;
  for (auto& change : commits) change.pr.reset();
  return branch_name_for(policy_.pull_request, plan.target.name, commits);
}

BackportPulls::Found BackportPulls::find_open(const Plan& plan, const std::string& branch) {
  Strings overlaps;
  for (const auto& pull : open(plan.target)) {
    const size_t covered = count_claims(pull, plan.sources, history::Claim::firm);
    const bool same_branch = pull.head == branch && is_from_here(pull);
    if (covered == plan.sources.size() && (covered > 0 || same_branch)) return {pull};
    if ((same_branch && (plan.is_roll_up || !read_marker(pull.body))) || (covered > 0 && grows(plan, pull)))
      return {pull};
    if (same_branch) {
      if (const std::string other = name_by_commits(plan); !other.empty() && other != branch)
        return find_open(plan, other);
      throw Error(
          ErrorKind::refused,
          fmt::format("the branch {} belongs to #{}, which backports something else", pull.head, pull.number),
          "Put {pr} and {target} in `pull_request.branch`, or close that pull request.");
    }
    if (covered > 0) {
      overlaps.push_back(fmt::format("#{} is open with a part of this backport", pull.number));
    } else if (count_claims(pull, plan.sources, history::Claim::loose) > 0) {
      overlaps.push_back(fmt::format("#{} is open and may backport the same change", pull.number));
    }
  }
  return {.warnings = overlaps, .branch = branch};
}

bool BackportPulls::should_rebuild(const PullRequest& pull, const Plan& plan, const Options& options) const {
  if (!can_rebuild(pull)) return false;
  const Marker marker = *read_marker(pull.body);
  if (marker.signoff && !options.signoff && !policy_.signoff) return false;
  const bool holds_the_same = count_listed(plan, marker) == marker.commits.size() &&
                              marker.commits.size() == commits_of(plan.sources).size();
  if (plan.is_roll_up && !holds_the_same) return true;
  // Rebuilding from fewer changes than it holds would drop the others.
  if (count_listed(plan, marker) < marker.commits.size()) return false;
  // What `regen`, `sync` and `bump` produce depends on more than their request. Auto-merge that an
  // interrupted run did not turn on needs a new proof.
  return plan.operation != Operation::pick || marker.unfinished || marker.auto_merge || grows(plan, pull) ||
         (options.refresh && marker.base != plan.base->hex());
}

}  // namespace backhaul::request
