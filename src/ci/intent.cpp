#include "ci/intent.hpp"

#include <fmt/format.h>

#include "ci/pushed.hpp"
#include "ci/requests.hpp"
#include "pipeline/changes.hpp"
#include "pipeline/head_start.hpp"
#include "publish/status_comment.hpp"

namespace backhaul::bot {
namespace {

using Kind = Intent::Kind;

Intent nothing_to_do(std::string reason) {
  return {.reason = std::move(reason)};
}

/// The first of these inputs that a dispatch has.
Strings dispatched(const Event& event, const Strings& names) {
  for (const auto& name : names) {
    for (const auto& [given, value] : event.inputs) {
      if (replace_all(lower(given), "-", "_") == name && !trim(value).empty()) return words_of(value);
    }
  }
  return {};
}

Intent serve_landed(RequestReader& reader, const std::vector<PullRequest>& pulls) {
  Intent intent{Kind::backport};
  for (const auto& pull : pulls) {
    pipeline::Request request = reader.automatic(pull);
    if (!request.wishes.empty()) intent.requests.push_back(std::move(request));
  }
  return intent.requests.empty() ? nothing_to_do("nothing that was merged asks for a backport") : intent;
}

Intent on_push(pipeline::Session& session, RequestReader& reader, const Event& event, const Inputs& inputs) {
  if (event.branch.empty()) return nothing_to_do("the push did not add to a branch");
  // The default branch is nearly always the source, so its pull requests are read before the policy is.
  std::optional<std::vector<PullRequest>> pulls;
  const bool is_default = event.branch == event.default_branch;
  if (is_default) pulls = pulls_of_push(session, event, inputs.targets());
  inputs.apply(session);
  if (event.branch != session.source_branch()) return {.kind = Kind::retry, .targets = {event.branch}};
  if (!is_default) pulls = pulls_of_push(session, event, inputs.targets());
  return pulls ? serve_landed(reader, *pulls) : Intent{Kind::pending};
}

Intent on_pull_request(pipeline::Session& session, RequestReader& reader, const Event& event,
                       const Inputs& inputs) {
  if (event.action == "closed" || event.action == "labeled")
    pipeline::fetch_ahead(session, event.snapshot, inputs.targets());
  const PullRequest pull = reader.read({*event.pr}, {}).at(0);
  if (pull.open) return {.kind = Kind::check, .requests = {{pull}}};
  if (!pull.merged) return nothing_to_do(fmt::format("#{} was closed without being merged", pull.number));
  const bool asks = event.action == "closed" ||
                    (event.action == "labeled" &&
                     (!inputs.targets().empty() || !session.policy().targets_of(event.label).empty()));
  if (!asks) return nothing_to_do("this event asks for no backport");
  Intent intent = serve_landed(reader, {pull});
  // A workflow need not listen for pushes to learn that a release branch has moved.
  if (event.action == "closed" && pull.base != session.source_branch())
    return {.kind = Kind::retry, .targets = {pull.base}};
  return intent;
}

Intent on_request(RequestReader& reader, const std::vector<long>& numbers, const Strings& targets) {
  Intent intent{Kind::backport};
  for (const auto& pull : reader.read(numbers, targets)) {
    if (pull.merged || pull.open) intent.requests.push_back(reader.explicit_request(pull, targets));
    if (!pull.merged && !pull.open) intent.requests.push_back({pull});
  }
  return intent;
}

Intent on_comment(pipeline::Session& session, RequestReader& reader, const Event& event,
                  const Inputs& inputs) {
  const auto number = inputs.source_pr() ? inputs.source_pr() : event.pr;
  if (event.action != "created" || !number) return nothing_to_do("it is not a new comment on a pull request");
  if (event.by_bot || publish::is_status_comment(event.comment))
    return nothing_to_do("a bot wrote the comment");
  // A workflow that names the pull request has a command of its own.
  const auto targets = inputs.source_pr() ? Strings() : parse_command(event.comment);
  if (!targets) return nothing_to_do("no line of the comment starts with /backport");
  if (!github::may_write(session.github(), event.commenter))
    return nothing_to_do(fmt::format("/backport takes write permission, which {} lacks", event.commenter));
  return on_request(reader, {*number}, *targets);
}

Intent on_dispatch(pipeline::Session& session, RequestReader& reader, const Event& event,
                   const Inputs& inputs) {
  const Strings targets = dispatched(event, {"to", "target_branches", "target_branch", "targets", "target",
                                             "branches", "branch", "backport_branch"});
  std::vector<long> numbers;
  for (const auto& word :
       dispatched(event, {"pr", "pull_request", "pr_number", "pull_number", "source_pr_number", "number"})) {
    const auto number = pipeline::pull_number(session, word);
    if (!number) {
      throw Error(ErrorKind::usage, fmt::format("'{}' is not a pull request", word),
                  "Give its number or its URL, or nothing for all that is owed.");
    }
    add_once(numbers, *number);
  }
  if (!numbers.empty()) return on_request(reader, numbers, targets);
  inputs.apply(session);
  return {.kind = Kind::pending, .targets = targets};
}

}  // namespace

Intent read_intent(pipeline::Session& session, const Event& event, const Inputs& inputs) {
  RequestReader reader(session, inputs);
  if (event.name == "issue_comment") return on_comment(session, reader, event, inputs);
  if (inputs.source_pr() && inputs.source_pr() != event.pr)
    return on_request(reader, {*inputs.source_pr()}, {});
  if (event.name == "push") return on_push(session, reader, event, inputs);
  if (event.pr) return on_pull_request(session, reader, event, inputs);
  if (event.name == "workflow_dispatch" || event.name == "schedule")
    return on_dispatch(session, reader, event, inputs);
  return nothing_to_do(fmt::format("backhaul does not act on {} events", event.name));
}

}  // namespace backhaul::bot
