#include "ci/pushed.hpp"

#include <future>

#include "model/change.hpp"
#include "pipeline/head_start.hpp"

namespace backhaul::bot {
namespace {

/// Some versions of GitHub list no more than these in a payload.
constexpr size_t surely_listed = 20;
constexpr size_t max_looked_up = 200;

std::vector<PushedCommit> commits_of_push(pipeline::Session& session, const Event& event) {
  const bool is_listed = !event.commits.empty() && event.commits.back().id == event.after;
  if (is_listed && (event.commits.size() < surely_listed || !event.before)) return event.commits;
  if (!event.before) return {{event.after}};
  session.origin().connect({*event.before, event.after});
  std::vector<PushedCommit> commits;
  for (const auto& id : session.repo().run_for_ids(
           {{"rev-list", "--first-parent", "--reverse", event.after.hex(), "^" + event.before->hex()}})) {
    commits.push_back({id, session.objects().commit(id).subject()});
  }
  return commits;
}

/// A number in the subject saves a request, but only GitHub's record of the merge is believed.
std::optional<PullRequest> pull_ending_at(github::Client& client, const PushedCommit& commit) {
  std::optional<PullRequest> pull;
  if (const auto number = pr_in_subject(commit.subject)) {
    client.find("pulls/" + std::to_string(*number),
                [&](const Json& json) { pull = github::parse_pull(json); });
    if (pull && pull->merge_commit == commit.id.hex()) return pull;
  }
  pull = github::pull_that_landed(client, commit.id.hex());
  return pull ? std::optional(github::get_pull(client, pull->number)) : std::nullopt;
}

}  // namespace

std::optional<std::vector<PullRequest>> pulls_of_push(pipeline::Session& session, const Event& event,
                                                      const Strings& named) {
  git::Origin& origin = session.origin();
  github::Client& client = session.github();
  const std::vector<PushedCommit> commits = commits_of_push(session, event);
  if (commits.size() > max_looked_up) return std::nullopt;
  auto listing = std::async(std::launch::async, [&] { origin.branches(); });
  std::vector<PullRequest> pulls;
  for (size_t left = commits.size(); left > 0; --left) {
    const auto pull = pull_ending_at(client, commits[left - 1]);
    if (!pull || pull->base != event.branch) continue;
    pulls.insert(pulls.begin(), *pull);
    const bool rest_is_its_own = left == static_cast<size_t>(pull->commits) + 1 && left > 1 &&
                                 commits[left - 2].id.hex() == pull->head_commit &&
                                 commits.size() == event.commits.size();
    if (rest_is_its_own) break;
  }
  if (pulls.size() == 1) pipeline::fetch_ahead(session, pulls[0], named);
  listing.get();
  if (pulls.size() == 1) pipeline::read_ahead(session, pulls[0], named);
  return pulls;
}

}  // namespace backhaul::bot
