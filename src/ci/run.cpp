#include "ci/run.hpp"

#include <fmt/format.h>

#include "backlog/pending.hpp"
#include "check/report.hpp"
#include "ci/deferred.hpp"
#include "publish/pull_writes.hpp"
#include "request/labels.hpp"
#include "resume/resume_hand_off.hpp"

namespace backhaul::ci {
namespace {

using backport::Pipeline;

backlog::Queue plan_queue(git::Clone& clone, forge::Forge& forge, const Intent& intent) {
  if (intent.kind == Intent::Kind::pending)
    return backlog::plan_pending(clone, intent.policy, forge, intent.targets, false);
  if (intent.kind == Intent::Kind::retry)
    return backlog::plan_retries(clone, intent.policy, forge, intent.targets[0]);
  backlog::Queue queue;
  std::copy_if(intent.requests.begin(), intent.requests.end(), std::back_inserter(queue.requests),
               [](const auto& request) { return !request.pull.open && !request.targets.empty(); });
  return queue;
}

bool was_asked_for(git::Clone& clone, forge::Forge& forge, const Intent& intent, const Change& change,
                   const std::string& target) {
  for (const auto& request : intent.requests) {
    if (change.pr == request.pull.number && has(request::names_of(request.targets), target)) return true;
  }
  if (change.pr && request::is_wanted(clone.origin(), intent.policy, forge.get_pull(*change.pr), target))
    return true;
  const auto open = request::BackportPulls(clone, intent.policy, forge).open(intent.policy.target(target));
  return std::any_of(open.begin(), open.end(), [&](const auto& pull) {
    const auto marker = read_marker(pull.body);
    return marker && std::all_of(change.commits.begin(), change.commits.end(),
                                 [&](const git::Oid& id) { return has(marker->commits, id.hex()); });
  });
}

/// The job that wrote the hand-off ran the repository's commands. Publishing checks its content; this
/// checks that it holds only backports that somebody asked for, and lifts no safeguard.
void vet_hand_off(git::Clone& clone, forge::Forge& forge, const Intent& intent,
                  const saved::HandOff& hand_off, bool no_steps) {
  const auto refuse = [](const std::string& why) {
    throw Error(ErrorKind::refused, "the hand-off is refused: " + why,
                "A label may have been removed since the first job. If not, a command in that job may have "
                "altered the hand-off.");
  };
  if (hand_off.options.allow_api_removal || hand_off.options.allow_unpublished ||
      hand_off.options.no_steps != no_steps)
    refuse("it has options that the bot does not set");
  for (const auto& work : hand_off.jobs) {
    if (work.operation != Operation::pick) refuse("it is not a backport");
    for (const auto& change : work.sources) {
      if (!was_asked_for(clone, forge, intent, change, work.target))
        refuse(fmt::format("nobody asked for {} on {}", change.reference(), work.target));
    }
  }
}

Outcome run_check_event(Pipeline pipeline, const Intent& intent) {
  const PullRequest& pull = intent.requests[0].pull;
  publish::Outbox& outbox = pipeline.outbox;
  Outcome outcome;
  if (intent.was_pushed_to && intent.policy.downstream_repo.empty()) {
    const publish::Writes writes = publish::stale_auto_merge_writes(*pipeline.forge(), intent.policy, pull);
    outbox.send(writes);
    if (!writes.empty()) outcome.notices.emplace_back(publish::auto_merge_was_stale);
  }
  outcome.check = check::check_pull(pipeline, pull, {});
  try {
    outbox.send({check::check_to_post(outbox.privacy(), *outcome.check)});
  } catch (const forge::Refusal& refusal) {
    outcome.notices.push_back(fmt::format(
        "the check is only in this job's summary; `checks: write` puts it on the pull request ({})",
        refusal.what()));
  }
  return outcome;
}

}  // namespace

Outcome run_bot(git::Clone& clone, forge::Forge& forge, publish::Outbox& outbox, const Settings& settings,
                const Intent& intent, const BotOptions& bot) {
  const auto pipeline_with = [&](const Options& options) {
    return Pipeline(
        clone, intent.policy, [&] { return &forge; }, outbox, settings, options);
  };
  const bool prepares = !bot.hand_off.empty();
  Options options{.no_steps = bot.no_steps,
                  .refresh = intent.kind == Intent::Kind::retry,
                  .queued = true,
                  .hand_off = bot.hand_off};
  if (intent.kind == Intent::Kind::nothing || intent.kind == Intent::Kind::check) {
    if (prepares) saved::write_hand_off(clone, intent.policy, options, {});
    if (intent.kind == Intent::Kind::nothing) return {.notices = {intent.reason}};
    return prepares ? Outcome{.to_publish = true} : run_check_event(pipeline_with({}), intent);
  }

  std::optional<saved::HandOff> hand_off;
  if (!bot.publish.empty()) {
    hand_off = saved::load_hand_off(bot.publish);
    vet_hand_off(clone, forge, intent, *hand_off, bot.no_steps);
    options = hand_off->options;
  }
  Pipeline pipeline = pipeline_with(options);
  Outcome outcome{.results = hand_off ? resume::resume_hand_off(pipeline, bot.publish, *hand_off, bot.results)
                                      : backlog::run_queue(pipeline, plan_queue(clone, forge, intent)),
                  .retried = intent.kind == Intent::Kind::retry};
  if (prepares) {
    outcome.to_publish = !intent.requests.empty() || !outcome.results.empty();
    return outcome;
  }
  for (const auto& request : intent.requests) {
    if (request.targets.empty())
      outcome.notices.push_back(explain_no_target(forge, outbox, intent.policy, request.pull));
    defer_unserved(pipeline, request, outcome.results);
  }
  return outcome;
}

}  // namespace backhaul::ci
