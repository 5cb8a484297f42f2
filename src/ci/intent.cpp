#include "ci/intent.hpp"

#include <fmt/format.h>

#include "ci/pushed.hpp"
#include "history/claims.hpp"
#include "model/marker.hpp"
#include "publish/status_comment.hpp"
#include "release/retire.hpp"
#include "request/labels.hpp"
#include "request/pulls.hpp"

namespace backhaul::ci {
namespace {

using Kind = Intent::Kind;

Intent nothing_to_do(std::string reason) {
  return {.reason = std::move(reason)};
}

Strings dispatched(const Event& event, const std::string& input) {
  const auto given = event.inputs.find(input);
  return given == event.inputs.end() ? Strings() : words_of(given->second);
}

bool looks_like_backport(const PullRequest& pull) {
  static const Pattern named(R"((?i)^\W*(?:backport|cherry-pick))");
  return read_marker(pull.body) || !history::claimed_pulls(pull).empty() || named.matches(pull.head) ||
         named.matches(pull.title);
}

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

class IntentReader {
public:
  IntentReader(git::Clone& clone, forge::Forge& forge, const std::function<policy::Policy()>& read_policy,
               const Event& event, const Inputs& inputs)
      : clone_(clone), forge_(forge), read_policy_(read_policy), event_(event), inputs_(inputs) {}

  Intent read() {
    if (event_.name == "issue_comment") return on_comment();
    if (inputs_.source_pr() && inputs_.source_pr() != event_.pr)
      return on_request({*inputs_.source_pr()}, {});
    if (event_.name == "push") return on_push();
    if (event_.pr) return on_pull_request();
    if (event_.name == "workflow_dispatch" || event_.name == "schedule") return on_dispatch();
    return nothing_to_do(fmt::format("backhaul does not act on {} events", event_.name));
  }

private:
  policy::Policy policy_with_inputs() { return inputs_.laid_over(read_policy_()); }

  std::vector<PullRequest> looking_ahead(std::vector<PullRequest> pulls, Strings targets) {
    append(targets, inputs_.targets());
    if (pulls.size() == 1) changes_.look_ahead(pulls[0], targets);
    return pulls;
  }

  /// What a pull request asks for by being merged: nothing, if it is a backport itself.
  backlog::Request automatic_request(const policy::Policy& policy, const PullRequest& pull) {
    std::vector<RequestedTarget> asked = request::labelled_targets(clone_.origin(), policy, pull.labels);
    for (const auto& target : inputs_.targets()) asked.push_back({policy.target(target), Asked::by_label});
    if (asked.empty()) return {pull};
    if (const auto why = request::why_labels_are_ignored(clone_.origin(), policy, pull, "/backport BRANCH")) {
      clone_.progress().note(*why);
      return {pull};
    }
    return request_for(policy, pull, asked);
  }

  /// What a person asks for. With no `targets`, that is its labels, or else the only active release branch.
  backlog::Request explicit_request(const policy::Policy& policy, const PullRequest& pull, Strings targets) {
    append(targets, inputs_.targets());
    if (targets.empty() || inputs_.source_pr())
      append(targets, request::names_of(request::labelled_targets(clone_.origin(), policy, pull.labels)));
    if (targets.empty() && policy.active_branches().size() == 1) targets = policy.active_branches();
    std::vector<RequestedTarget> asked;
    for (const auto& target : targets) asked.push_back({policy.target(target), Asked::explicitly});
    return request_for(policy, pull, asked);
  }

  backlog::Request request_for(const policy::Policy& policy, const PullRequest& pull,
                               const std::vector<RequestedTarget>& asked) {
    backlog::Request request{pull};
    // The branches that it came from and went into have it.
    Strings seen;
    if (policy.downstream_repo.empty()) seen.push_back(pull.base);
    if (equal_ignoring_case(pull.head_repository, forge_.downstream().site().repository))
      seen.push_back(pull.head);
    for (const auto& target : asked) {
      if (!has(seen, target.branch)) request.targets.push_back(target);
      seen.push_back(target.branch);
    }
    if (inputs_.text("cherry_picking") == "pull_request_head") {
      request.read = [&clone = clone_, &forge = forge_, pull,
                      skip = inputs_.text("merge_commits") == "skip"] {
        return head_change(clone, forge, pull, skip);
      };
    }
    return request;
  }

  Intent serve_landed(const policy::Policy& policy, const std::vector<PullRequest>& pulls) {
    Intent intent{.kind = Kind::backport, .policy = policy};
    for (const auto& pull : pulls) {
      backlog::Request request = automatic_request(policy, pull);
      if (!request.targets.empty()) intent.requests.push_back(std::move(request));
      append(intent.retired, release::lines_retired_by(policy, pull));
    }
    return intent.requests.empty() && intent.retired.empty()
               ? nothing_to_do("nothing that was merged asks for a backport")
               : intent;
  }

  Intent on_push() {
    if (event_.branch.empty()) return nothing_to_do("the push did not add to a branch");
    // The default branch is nearly always the source, so its pull requests are read before the policy is.
    const bool is_default = event_.branch == event_.default_branch;
    auto pulls = is_default ? pulls_of_push(clone_, forge_, event_) : std::nullopt;
    if (pulls) looking_ahead(*pulls, {});
    const policy::Policy policy = policy_with_inputs();
    if (event_.branch != policy.source)
      return {.kind = Kind::retry, .targets = {event_.branch}, .policy = policy};
    if (!is_default) pulls = pulls_of_push(clone_, forge_, event_);
    return pulls ? serve_landed(policy, *pulls) : Intent{.kind = Kind::pending, .policy = policy};
  }

  Intent on_pull_request() {
    if (event_.action == "closed" || event_.action == "labeled")
      changes_.look_ahead(event_.snapshot, inputs_.targets());
    const PullRequest pull = looking_ahead(changes_.read_pulls({*event_.pr}), {}).at(0);
    policy::Policy policy = policy_with_inputs();
    if (pull.open) {
      // Gitea's word is "synchronized".
      return {.kind = Kind::check,
              .requests = {{pull}},
              .policy = policy,
              .was_pushed_to = event_.action.starts_with("synchronize")};
    }
    const bool is_asked_for = !inputs_.targets().empty() ||
                              !request::labelled_targets(clone_.origin(), policy, pull.labels).empty();
    if (!pull.merged && (!is_asked_for || changes_.pushed_commits(pull).empty()))
      return nothing_to_do(fmt::format("#{} was closed without being merged", pull.number));
    if (event_.action == "labeled" && event_.label.empty()) return on_unnamed_label(policy, pull);
    const bool asks = event_.action == "closed" ||
                      (event_.action == "labeled" &&
                       (!inputs_.targets().empty() || !policy.targets_of(event_.label).empty()));
    if (!asks) return nothing_to_do("this event asks for no backport");
    // korthout/backport-action takes changes from any branch, and with no policy nothing says otherwise.
    if (inputs_.from_action() && policy.file.name.empty() && !looks_like_backport(pull))
      policy.source = pull.base;
    Intent intent = serve_landed(policy, {pull});
    // A workflow need not listen for pushes to learn that a release branch has moved.
    if (event_.action == "closed" && pull.base != policy.source)
      return {.kind = Kind::retry, .targets = {pull.base}, .policy = policy};
    return intent;
  }

  /// Any of its labels may be the new one, so backports that a person has closed or merged are left alone.
  Intent on_unnamed_label(const policy::Policy& policy, const PullRequest& pull) {
    Intent intent = serve_landed(policy, {pull});
    if (intent.requests.empty()) return intent;
    request::BackportPulls backports(clone_, policy, forge_);
    std::erase_if(intent.requests[0].targets,
                  [&](const Target& target) { return backports.has_closed(target, pull.number); });
    return intent.requests[0].targets.empty() ? nothing_to_do("its backports are merged or closed") : intent;
  }

  Intent on_request(const std::vector<long>& numbers, const Strings& targets) {
    const auto pulls = looking_ahead(changes_.read_pulls(numbers), targets);
    Intent intent{.kind = Kind::backport, .policy = policy_with_inputs()};
    for (const auto& pull : pulls)
      intent.requests.push_back(pull.merged || pull.open || !changes_.pushed_commits(pull).empty()
                                    ? explicit_request(intent.policy, pull, targets)
                                    : backlog::Request{pull});
    return intent;
  }

  Intent on_comment() {
    const auto number = inputs_.source_pr() ? inputs_.source_pr() : event_.pr;
    if (event_.action != "created" || !number)
      return nothing_to_do("it is not a new comment on a pull request");
    if (event_.by_bot || publish::is_status_comment(event_.comment))
      return nothing_to_do("a bot wrote the comment");
    // A workflow that names the pull request has a command of its own.
    const auto targets = inputs_.source_pr() ? Strings() : parse_command(event_.comment);
    if (!targets) return nothing_to_do("no line of the comment starts with /backport");
    if (!forge_.commenter_may_write(event_))
      return nothing_to_do(fmt::format("/backport takes write permission, which {} lacks", event_.commenter));
    return on_request({*number}, *targets);
  }

  Intent on_dispatch() {
    const Strings targets = dispatched(event_, "to");
    std::vector<long> numbers;
    for (const auto& word : dispatched(event_, "pr")) {
      const auto number = changes_.pull_number(word);
      if (!number) {
        throw Error(ErrorKind::usage, fmt::format("'{}' is not a pull request", word),
                    "Give its number or its URL, or nothing for all that is owed.");
      }
      add_once(numbers, *number);
    }
    if (!numbers.empty()) return on_request(numbers, targets);
    return {.kind = Kind::pending, .targets = targets, .policy = policy_with_inputs()};
  }

  git::Clone& clone_;
  forge::Forge& forge_;
  const std::function<policy::Policy()>& read_policy_;
  const Event& event_;
  const Inputs& inputs_;
  request::ChangeReader changes_{clone_, &forge_};
};

}  // namespace

Intent read_intent(git::Clone& clone, forge::Forge& forge, const std::function<policy::Policy()>& read_policy,
                   const Event& event, const Inputs& inputs) {
  return IntentReader(clone, forge, read_policy, event, inputs).read();
}

}  // namespace backhaul::ci
