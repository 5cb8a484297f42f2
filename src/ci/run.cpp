#include "ci/run.hpp"

#include <fmt/format.h>

#include "check/report.hpp"
#include "ci/deferred.hpp"
#include "model/marker.hpp"
#include "pipeline/adopt.hpp"
#include "pipeline/existing.hpp"
#include "pipeline/hand_off.hpp"
#include "pipeline/pending.hpp"

namespace backhaul::bot {
namespace {

pipeline::Queue plan_queue(pipeline::Session& session, const Intent& intent, pipeline::Options options) {
  options.targets = intent.targets;
  if (intent.kind == Intent::Kind::pending) return pipeline::plan_pending(session, options);
  if (intent.kind == Intent::Kind::retry) return pipeline::plan_retries(session, options, intent.targets[0]);
  pipeline::Queue queue;
  std::copy_if(intent.requests.begin(), intent.requests.end(), std::back_inserter(queue.requests),
               [](const auto& request) { return request.pull.merged && !request.wishes.empty(); });
  return queue;
}

bool was_asked_for(pipeline::Session& session, const Intent& intent, const Change& change,
                   const std::string& target) {
  for (const auto& request : intent.requests) {
    for (const auto& wish : request.wishes) {
      if (change.pr == request.pull.number && wish.target == target) return true;
    }
  }
  if (change.pr && pipeline::is_wanted(session, github::get_pull(session.github(), *change.pr), target))
    return true;
  const auto open = pipeline::trusted_open_pulls(session, target);
  return std::any_of(open.begin(), open.end(), [&](const auto& backport) {
    const auto marker = read_marker(backport.body);
    return marker && std::all_of(change.commits.begin(), change.commits.end(),
                                 [&](const git::Oid& id) { return has(marker->commits, id.hex()); });
  });
}

/// The job that wrote the hand-off ran the repository's commands. Publishing checks its content; this
/// checks that it holds only backports that somebody asked for, and lifts no safeguard.
void vet_hand_off(pipeline::Session& session, const Intent& intent, const Part& part) {
  const pipeline::HandOff hand_off = pipeline::load_hand_off(part.publish);
  const auto refuse = [](const std::string& why) {
    throw Error(ErrorKind::refused, "the hand-off is refused: " + why,
                "If no label was removed in the meantime, look at what the policy's generators ran.");
  };
  if (hand_off.options.allow_api_removal || hand_off.options.no_steps != part.no_steps)
    refuse("it has options that the bot does not set");
  for (const auto& parcel : hand_off.parcels) {
    if (parcel.command != "pick") refuse("it is not a backport");
    for (const auto& change : parcel.sources) {
      if (!was_asked_for(session, intent, change, parcel.target))
        refuse(fmt::format("nobody asked for {} on {}", change.reference(), parcel.target));
    }
  }
}

Outcome run_check_event(pipeline::Session& session, const PullRequest& pull, const Part& part) {
  Outcome outcome{.check = check_pull(session, pull, {})};
  if (part.dry_run) return outcome;
  try {
    post_check(session.github(), *outcome.check);
  } catch (const github::Refusal& refusal) {
    outcome.notices.push_back(fmt::format(
        "the check is only in this job's summary; `checks: write` puts it on the pull request ({})",
        refusal.what()));
  }
  return outcome;
}

}  // namespace

Outcome run_bot(pipeline::Session& session, const Event& event, const Inputs& inputs, const Part& part) {
  const Intent intent = read_intent(session, event, inputs);
  const bool prepares = !part.hand_off.empty();
  const pipeline::Options options{.dry_run = part.dry_run,
                                  .no_steps = part.no_steps,
                                  .refresh = intent.kind == Intent::Kind::retry,
                                  .hand_off = part.hand_off};
  if (intent.kind == Intent::Kind::nothing || intent.kind == Intent::Kind::check) {
    if (prepares) pipeline::write_hand_off(session, options, {});
    if (intent.kind == Intent::Kind::nothing) return {.notices = {intent.reason}};
    return prepares ? Outcome{.to_publish = true} : run_check_event(session, intent.requests[0].pull, part);
  }

  Outcome outcome{.retried = intent.kind == Intent::Kind::retry};
  if (part.publish.empty()) {
    outcome.results = pipeline::run_queue(session, options, plan_queue(session, intent, options));
  } else {
    vet_hand_off(session, intent, part);
    outcome.results = pipeline::publish_hand_off(session, part.publish, part.verdicts, part.dry_run);
  }
  if (prepares) {
    outcome.to_publish = !intent.requests.empty() || !outcome.results.empty();
    return outcome;
  }
  for (const auto& request : intent.requests) {
    if (request.wishes.empty()) outcome.notices.push_back(explain_no_target(session, options, request.pull));
    defer_unserved(session, options, request, outcome.results);
  }
  return outcome;
}

}  // namespace backhaul::bot
