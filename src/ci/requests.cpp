#include "ci/requests.hpp"

#include <fmt/format.h>

#include "model/marker.hpp"
#include "request/labels.hpp"

namespace backhaul::ci {
namespace {

/// For `cherry_picking: pull_request_head`: the commits as they were before the merge.
Change head_change(git::Clone& clone, forge::Forge& forge, const PullRequest& pull, bool skip_merges) {
  const auto listed = forge.commits_of(pull.number);
  const std::string hint = "Leave out the input cherry_picking, so that what landed is picked.";
  if (static_cast<long>(listed.size()) < pull.commits)
    throw Error(ErrorKind::refused, fmt::format("GitHub does not list all commits of #{}", pull.number),
                hint);
  clone.origin().fetch({git::Oid(pull.head_commit)}, static_cast<int>(listed.size()) + 1);
  Change change{pull.number, {}, pull.title, pull};
  for (const auto& commit : listed) {
    const git::Oid id(commit.id);
    if (clone.objects().commit(id).parents.size() < 2) {
      change.commits.push_back(id);
    } else if (!skip_merges) {
      throw Error(ErrorKind::refused,
                  fmt::format("#{} contains the merge commit {}", pull.number, id.brief()),
                  hint + " Or set merge_commits to skip.");
    }
  }
  if (change.commits.empty())
    throw Error(ErrorKind::refused, fmt::format("#{} has only merge commits", pull.number), hint);
  return change;
}

}  // namespace

backlog::Request RequestReader::automatic(const PullRequest& pull) {
  std::vector<RequestedTarget> asked = request::labelled_targets(clone_.origin(), policy_, pull.labels);
  for (const auto& target : inputs_.targets()) asked.push_back({policy_.target(target), Asked::by_label});
  if (asked.empty()) return {pull};
  if (const auto why = request::why_labels_are_ignored(clone_.origin(), policy_, pull, "/backport BRANCH")) {
    clone_.progress().note(*why);
    return {pull};
  }
  return request_for(pull, asked);
}

backlog::Request RequestReader::explicit_request(const PullRequest& pull, Strings targets) {
  append(targets, inputs_.targets());
  if (targets.empty() || inputs_.source_pr())
    append(targets, request::names_of(request::labelled_targets(clone_.origin(), policy_, pull.labels)));
  if (targets.empty() && policy_.active_branches().size() == 1) targets = policy_.active_branches();
  std::vector<RequestedTarget> asked;
  for (const auto& target : targets) asked.push_back({policy_.target(target), Asked::explicitly});
  return request_for(pull, asked);
}

backlog::Request RequestReader::request_for(const PullRequest& pull,
                                            const std::vector<RequestedTarget>& asked) {
  backlog::Request request{pull};
  // The branches that it came from and went into have it.
  Strings seen;
  if (policy_.downstream_repo.empty()) seen.push_back(pull.base);
  if (equal_ignoring_case(pull.head_repository, forge_.downstream().site().repository))
    seen.push_back(pull.head);
  for (const auto& target : asked) {
    if (!has(seen, target.branch)) request.targets.push_back(target);
    seen.push_back(target.branch);
  }
  if (inputs_.text("cherry_picking") == "pull_request_head") {
    request.read = [&clone = clone_, &forge = forge_, pull, skip = inputs_.text("merge_commits") == "skip"] {
      return head_change(clone, forge, pull, skip);
    };
  }
  return request;
}

}  // namespace backhaul::ci
