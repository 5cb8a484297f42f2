#include "ci/requests.hpp"

#include <fmt/format.h>

#include "history/claims.hpp"
#include "model/marker.hpp"
#include "pipeline/changes.hpp"

namespace backhaul::bot {
namespace {

using pipeline::Asked;

/// For `cherry_picking: pull_request_head`: the commits as they were before the merge.
Change head_change(pipeline::Session& session, const PullRequest& pull, bool skip_merges) {
  const auto listed = github::list_commits(session.github(), pull.number);
  const std::string hint = "Leave out the input cherry_picking, so that what landed is picked.";
  if (static_cast<long>(listed.size()) < pull.commits)
    throw Error(ErrorKind::refused, fmt::format("GitHub does not list all commits of #{}", pull.number),
                hint);
  session.origin().fetch({git::Oid(pull.head_commit)}, static_cast<int>(listed.size()) + 1);
  Change change{pull.number, {}, pull.title, pull};
  for (const auto& commit : listed) {
    const git::Oid id(commit.id);
    if (session.objects().commit(id).parents.size() < 2) {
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

bool looks_like_backport(const PullRequest& pull) {
  static const Pattern named(R"((?i)^\W*(?:backport|cherry-pick))");
  return read_marker(pull.body) || !history::claimed_pulls(pull).empty() || named.matches(pull.head) ||
         named.matches(pull.title);
}

}  // namespace

std::vector<PullRequest> RequestReader::read(const std::vector<long>& numbers, Strings targets) {
  append(targets, inputs_.targets());
  auto pulls = pipeline::read_pulls(session_, numbers, targets);
  inputs_.apply(session_);
  return pulls;
}

pipeline::Request RequestReader::automatic(const PullRequest& pull) {
  // korthout/backport-action takes changes from any branch, and with no policy nothing says otherwise.
  if (inputs_.from_action() && session_.policy_text().name.empty() && !looks_like_backport(pull))
    session_.policy().source = pull.base;
  std::vector<pipeline::Wish> wishes = pipeline::labelled_wishes(session_, pull);
  for (const auto& target : inputs_.targets()) wishes.push_back({target, Asked::by_label});
  if (const auto why = pipeline::why_labels_are_ignored(session_, pull); why && !wishes.empty()) {
    session_.progress().note(replace_all(*why, "--to", "/backport BRANCH"));
    return {pull};
  }
  return request_for(pull, wishes);
}

pipeline::Request RequestReader::explicit_request(const PullRequest& pull, Strings targets) {
  append(targets, inputs_.targets());
  if (targets.empty() || inputs_.source_pr()) append(targets, pipeline::labelled_targets(session_, pull));
  if (targets.empty()) {
    for (const auto& name : session_.release_branches()) {
      if (session_.policy().branch(name).state == policy::State::active) targets.push_back(name);
    }
    if (targets.size() > 1) targets.clear();
  }
  std::vector<pipeline::Wish> wishes;
  for (const auto& target : targets) wishes.push_back({target, Asked::explicitly});
  return request_for(pull, wishes);
}

pipeline::Request RequestReader::request_for(const PullRequest& pull,
                                             const std::vector<pipeline::Wish>& wishes) {
  pipeline::Request request{pull};
  // The branches that it came from and went into have it.
  Strings seen{pull.base};
  if (equal_ignoring_case(pull.head_repository, session_.github().site().repository))
    seen.push_back(pull.head);
  for (const auto& wish : wishes) {
    if (!has(seen, wish.target)) request.wishes.push_back(wish);
    seen.push_back(wish.target);
  }
  if (inputs_.text("cherry_picking") == "pull_request_head") {
    request.read = [&session = session_, pull, skip = inputs_.text("merge_commits") == "skip"] {
      return head_change(session, pull, skip);
    };
  }
  return request;
}

}  // namespace backhaul::bot
