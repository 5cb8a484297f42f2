#include "ci/pushed.hpp"

#include "git/range.hpp"
#include "history/messages.hpp"
#include "model/change.hpp"
#include "util/interrupt.hpp"

namespace backhaul::ci {
namespace {

/// Some versions of GitHub list no more than these in a payload.
constexpr size_t surely_listed = 20;
constexpr size_t max_looked_up = 200;
constexpr std::chrono::seconds longest_wait_for_record(8);

std::vector<PushedCommit> commits_of_push(git::Clone& clone, const Event& event) {
  const bool is_listed = !event.commits.empty() && event.commits.back().id == event.after;
  if (is_listed && (event.commits.size() < surely_listed || !event.before)) return event.commits;
  if (!event.before) return {{event.after}};
  clone.origin().connect({*event.before, event.after});
  std::vector<PushedCommit> commits;
  for (const auto& id : git::first_parent_range(clone.repo(), *event.before, event.after)) {
    commits.push_back({id, clone.objects().commit(id).message});
  }
  return commits;
}

/// Asks the forge which pull requests a pushed commit landed.
class MergeRecords {
public:
  MergeRecords(forge::Forge& forge, std::string branch) : forge_(forge), branch_(std::move(branch)) {}

  /// Those whose last commit this is: several, if it merged a stack. The lowest layer comes first.
  std::vector<PullRequest> ending_at(const PushedCommit& commit) {
    const auto first = find_one(commit);
    if (!first) return {};
    std::vector<PullRequest> pulls{*first};
    if (first->stack_position == 0) return pulls;
    for (const auto& pull : recent()) {
      if (pull.merge_commit == commit.id.hex() && pull.number != first->number)
        pulls.push_back(forge_.get_pull(pull.number));
    }
    std::sort(pulls.begin(), pulls.end(),
              [](const auto& a, const auto& b) { return a.stack_position < b.stack_position; });
    return pulls;
  }

  /// The same for the last commit of a push. The forge may record its merge some seconds after the push.
  std::vector<PullRequest> wait_for(const PushedCommit& commit, Progress& progress) {
    for (std::chrono::seconds wait(1);; wait *= 2) {
      auto pulls = ending_at(commit);
      const auto may_be_it = [&](const PullRequest& pull) {
        return pull.base == branch_ && !pull.draft &&
               (pull.open || (pull.merged && pull.merge_commit.empty()));
      };
      if (!pulls.empty() || wait > longest_wait_for_record ||
          std::none_of(recent().begin(), recent().end(), may_be_it))
        return pulls;
      if (wait.count() == 1) progress.note("no pull request has this merge on record yet; asking again");
      pause_for(wait);
      recent_.reset();
    }
  }

  /// Those that its message closes, as in projects that push a pull request's commits themselves.
  std::vector<PullRequest> closed_by(const PushedCommit& commit) {
    std::vector<PullRequest> pulls;
    for (const auto& reference : history::closed_by(commit.message)) {
      if (!reference.pull || !reference.is_in(forge_.site().repository)) continue;
      auto pull = forge_.find_pull(*reference.pull);
      if (!pull || pull->merged || pull->base != branch_) continue;
      pull->open = false;  // The forge may not have closed it yet.
      pulls.push_back(*pull);
    }
    return pulls;
  }

private:
  /// A number in the subject saves a request, but only the forge's record of the merge is believed.
  std::optional<PullRequest> find_one(const PushedCommit& commit) {
    const std::string id = commit.id.hex();
    if (const auto number = pr_in_subject(first_line(commit.message))) {
      if (auto pull = forge_.find_pull(*number); pull && pull->merge_commit == id) return pull;
    }
    if (const auto pull = forge_.pull_that_landed(id)) return forge_.get_pull(pull->number);
    // That answer comes from an index, which lags behind the pull requests themselves.
    for (const auto& pull : recent()) {
      if (pull.merge_commit == id) return forge_.get_pull(pull.number);
    }
    return std::nullopt;
  }

  const std::vector<PullRequest>& recent() {
    if (!recent_) recent_ = forge_.list_pulls({.state = forge::PullQuery::State::any, .recent_only = true});
    return *recent_;
  }

  forge::Forge& forge_;
  std::string branch_;
  std::optional<std::vector<PullRequest>> recent_;
};

}  // namespace

std::optional<std::vector<PullRequest>> pulls_of_push(git::Clone& clone, forge::Forge& forge,
                                                      const Event& event) {
  const std::vector<PushedCommit> commits = commits_of_push(clone, event);
  if (commits.size() > max_looked_up) return std::nullopt;
  clone.origin().start_listing();
  MergeRecords records(forge, event.branch);
  std::vector<PullRequest> pulls;
  for (size_t left = commits.size(); left > 0; --left) {
    const PushedCommit& commit = commits[left - 1];
    auto found = records.closed_by(commit);
    append(found, left == commits.size() && found.empty() ? records.wait_for(commit, clone.progress())
                                                          : records.ending_at(commit));
    std::erase_if(found, [&](const PullRequest& pull) {
      const auto is_it = [&](const PullRequest& other) { return other.number == pull.number; };
      return pull.base != event.branch || std::any_of(pulls.begin(), pulls.end(), is_it);
    });
    if (found.empty()) continue;
    pulls.insert(pulls.begin(), found.begin(), found.end());
    const bool rest_is_its_own = left == static_cast<size_t>(found.back().commits) + 1 && left > 1 &&
                                 commits[left - 2].id.hex() == found.back().head_commit &&
                                 commits.size() == event.commits.size();
    if (rest_is_its_own) break;
  }
  return pulls;
}

}  // namespace backhaul::ci
