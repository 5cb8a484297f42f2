#include "ci/pushed.hpp"

#include "model/change.hpp"

namespace backhaul::ci {
namespace {

/// Some versions of GitHub list no more than these in a payload.
constexpr size_t surely_listed = 20;
constexpr size_t max_looked_up = 200;

std::vector<PushedCommit> commits_of_push(git::Clone& clone, const Event& event) {
  const bool is_listed = !event.commits.empty() && event.commits.back().id == event.after;
  if (is_listed && (event.commits.size() < surely_listed || !event.before)) return event.commits;
  if (!event.before) return {{event.after}};
  clone.origin().connect({*event.before, event.after});
  std::vector<PushedCommit> commits;
  for (const auto& id : clone.repo().run_for_ids(
           {{"rev-list", "--first-parent", "--reverse", event.after.hex(), "^" + event.before->hex()}})) {
    commits.push_back({id, clone.objects().commit(id).subject()});
  }
  return commits;
}

/// A number in the subject saves a request, but only GitHub's record of the merge is believed.
std::optional<PullRequest> pull_ending_at(forge::Forge& forge, const PushedCommit& commit) {
  std::optional<PullRequest> pull;
  if (const auto number = pr_in_subject(commit.subject)) {
    pull = forge.find_pull(*number);
    if (pull && pull->merge_commit == commit.id.hex()) return pull;
  }
  pull = forge.pull_that_landed(commit.id.hex());
  return pull ? std::optional(forge.get_pull(pull->number)) : std::nullopt;
}

}  // namespace

std::optional<std::vector<PullRequest>> pulls_of_push(git::Clone& clone, forge::Forge& forge,
                                                      const Event& event) {
  const std::vector<PushedCommit> commits = commits_of_push(clone, event);
  if (commits.size() > max_looked_up) return std::nullopt;
  clone.origin().start_listing();
  std::vector<PullRequest> pulls;
  for (size_t left = commits.size(); left > 0; --left) {
    const auto pull = pull_ending_at(forge, commits[left - 1]);
    if (!pull || pull->base != event.branch) continue;
    pulls.insert(pulls.begin(), *pull);
    const bool rest_is_its_own = left == static_cast<size_t>(pull->commits) + 1 && left > 1 &&
                                 commits[left - 2].id.hex() == pull->head_commit &&
                                 commits.size() == event.commits.size();
    if (rest_is_its_own) break;
  }
  return pulls;
}

}  // namespace backhaul::ci
