#include "pipeline/queue.hpp"

#include <fmt/format.h>

#include "model/marker.hpp"
#include "pick/landed.hpp"
#include "pick/landing_order.hpp"
#include "pipeline/changes.hpp"
#include "pipeline/dependents.hpp"
#include "pipeline/hand_off.hpp"
#include "pipeline/outbox.hpp"
#include "pipeline/pending.hpp"
#include "pipeline/prove.hpp"
#include "pipeline/publish_stage.hpp"
#include "pipeline/run.hpp"
#include "policy/labels.hpp"

namespace backhaul::pipeline {
namespace {

/// Publishing reads all of a hand-off's sources again before it writes, which must fit in an hour's quota.
constexpr long max_handed_off = 50;
constexpr size_t first_part_of_backlog = 16;

Strings targets_wished(const Request& request) {
  Strings targets;
  for (const auto& wish : request.wishes) targets.push_back(wish.target);
  return targets;
}

/// Also fetches, at once, what all of them need. Merge times cannot give the order: a merge queue lands
/// several pull requests in one second.
void put_in_landing_order(Session& session, std::vector<Request>& requests) {
  if (requests.size() < 2) return;
  Changes ends;
  git::Oids wanted;
  int depth = 1;
  for (const auto& request : requests) {
    ends.push_back({.commits = {git::Oid(request.pull.merge_commit)}});
    depth = std::max(depth, pick::landing_depth(request.pull));
    wanted.emplace_back(request.pull.merge_commit);
    for (const auto& wish : request.wishes) {
      if (const auto tip = session.origin().tip(wish.target)) add_once(wanted, *tip);
    }
  }
  session.origin().fetch(wanted, depth);
  pick::sort_by_landing(session.repo(), session.origin(), ends);
  std::map<std::string, size_t> place;
  for (const auto& end : ends) place.emplace(end.commits[0].hex(), place.size());
  std::stable_sort(requests.begin(), requests.end(), [&](const Request& a, const Request& b) {
    return place[a.pull.merge_commit] < place[b.pull.merge_commit];
  });
}

/// Splits a backlog, oldest first, into parts that double. Those merged in one second stay together.
std::vector<std::vector<Owed>> in_parts(std::vector<Owed> backlog) {
  std::stable_sort(backlog.begin(), backlog.end(),
                   [](const Owed& a, const Owed& b) { return a.merged_at < b.merged_at; });
  std::vector<std::vector<Owed>> parts;
  for (auto& owed : backlog) {
    if (parts.empty() || (parts.back().size() >= first_part_of_backlog << (parts.size() - 1) &&
                          parts.back().back().merged_at != owed.merged_at))
      parts.emplace_back();
    parts.back().push_back(std::move(owed));
  }
  return parts;
}

class QueueRun {
public:
  QueueRun(Session& session, const Options& options, Queue queue)
      : session_(session), options_(options), queue_(std::move(queue)) {}

  Results run() {
    for (const auto& backport : queue_.outdated) rebuild(backport);
    serve_in_order(std::move(queue_.requests));
    for (const auto& part : in_parts(queue_.backlog)) serve_in_order(read(part));
    if (left_ > 0) {
      session_.progress().note(
          fmt::format("{} pull requests were not reached; `backhaul pick --pending` carries on", left_));
    }
    outbox_.send();
    if (!options_.hand_off.empty()) write_hand_off(session_, options_, outbox_.sent());
    return conclude(session_, options_, outbox_.sent());
  }

private:
  [[nodiscard]] bool takes_more() {
    const auto is_live = [](const Job& job) { return job.is_live(); };
    return !outbox_.is_cut_off() &&
           (options_.hand_off.empty() ||
            std::count_if(outbox_.sent().begin(), outbox_.sent().end(), is_live) < max_handed_off);
  }

  void rebuild(const PullRequest& backport) {
    if (!takes_more()) return;
    const Marker marker = read_marker(backport.body).value();
    Strings words = marker.prs.empty() ? marker.commits : Strings();
    for (const long number : marker.prs) words.push_back(fmt::format("#{}", number));
    Options narrowed = options_;
    narrowed.targets = {backport.base};
    Job job{.result = {.target = backport.base}};
    outbox_.work_on(job, [&] { job = plan_pick(session_, narrowed, words).at(0); });
    serve({job}, false);
    --left_;
  }

  std::vector<Request> read(const std::vector<Owed>& part) {
    std::vector<Request> requests;
    for (const auto& owed : part) {
      if (!takes_more()) break;
      Request request{.wishes = owed.wishes, .swept = true};
      Job unread{.result = {.target = owed.wishes[0].target, .sources = {{.pr = owed.number}}},
                 .silent = true};
      outbox_.work_on(unread, [&] { request.pull = github::get_pull(session_.github(), owed.number); });
      if (!unread.is_live()) outbox_.add({{unread}});
      std::erase_if(request.wishes,
                    [&](const Wish& wish) { return !is_wanted(session_, request.pull, wish.target); });
      if (request.pull.merged && !request.wishes.empty()) {
        requests.push_back(std::move(request));
      } else {
        --left_;
      }
    }
    return requests;
  }

  void serve_in_order(std::vector<Request> requests) {
    if (takes_more()) put_in_landing_order(session_, requests);
    for (const auto& request : requests) {
      if (!takes_more()) break;
      if (--left_ > 0 || requests.size() > 1)
        session_.progress().note(fmt::format("backporting #{}, with {} to go", request.pull.number, left_));
      serve(plan(request), request.swept);
    }
  }

  Jobs plan(const Request& request) {
    Job unread = ended_job(request.pull, "", Status::clean, "");
    outbox_.work_on(unread, [&] {
      unread.result.sources = request.read
                                  ? Changes{request.read()}
                                  : landed_changes(session_, {request.pull}, targets_wished(request));
    });
    Jobs jobs;
    for (const auto& wish : request.wishes) {
      unread.result.target = wish.target;
      jobs.push_back(unread.is_live()
                         ? plan_backport(session_, options_, wish.target, wish.asked, unread.result.sources)
                         : unread);
    }
    return jobs;
  }

  void serve(Jobs jobs, bool swept) {
    const bool slow =
        std::any_of(jobs.begin(), jobs.end(), [&](const Job& job) { return runs_commands(job); });
    Outbox::Turn turn{std::move(jobs), swept};
    for (size_t index = 0; index < turn.jobs.size(); ++index) {
      Job& job = turn.jobs[index];
      if (!job.is_live()) continue;
      // Nothing that is ready waits for a build, and two jobs with one branch must see each other.
      if (slow || outbox_.holds_branch(job.result.branch)) outbox_.send();
      outbox_.work_on(job, [&] {
        if (!prepare_or_join(job)) return;
        if (slow) return deliver(session_, options_, job);
        turn.due.insert(index);
      });
    }
    outbox_.add(std::move(turn));
  }

  [[nodiscard]] bool runs_commands(const Job& job) const {
    const policy::Steps steps = session_.policy().branch(job.result.target).steps;
    return job.is_live() && !options_.no_steps &&
           (any_command(steps.generate) || any_command(steps.format) || any_command(steps.verify));
  }

  bool prepare_or_join(Job& job) {
    const auto catch_up = [&] { outbox_.send(); };
    const bool due = prepare(session_, options_, job, catch_up);
    if (session_.policy().resolve.dependents != policy::Dependents::join || job.is_live() ||
        job.result.prerequisites.empty() || job.result.pull_request) {
      return due;
    }
    Jobs none;
    Changes changes = backport_to_join(session_, job, options_.hand_off.empty() ? none : outbox_.sent());
    if (changes.empty()) return due;
    append(changes, job.result.sources);
    pick::sort_by_landing(session_.repo(), session_.origin(), changes);
    job = plan_backport(session_, options_, job.result.target,
                        job.by_label ? Asked::by_label : Asked::explicitly, changes);
    return job.is_live() && prepare(session_, options_, job, catch_up);
  }

  Session& session_;
  const Options& options_;
  Queue queue_;
  size_t left_ = queue_.outdated.size() + queue_.requests.size() + queue_.backlog.size();
  Outbox outbox_{session_, options_};
};

}  // namespace

std::vector<Wish> labelled_wishes(Session& session, const PullRequest& pull) {
  std::vector<Wish> wishes;
  for (const auto& target : labelled_targets(session, pull)) {
    const bool queued = has(pull.labels, std::string(policy::queue_label_prefix) + target);
    wishes.push_back({target, queued ? Asked::explicitly : Asked::by_label});
  }
  return wishes;
}

Job ended_job(const PullRequest& pull, const std::string& target, Status status, const std::string& warning) {
  const git::Oid last(pull.merged ? pull.merge_commit : pull.head_commit);
  Job job{.result = {.target = target, .sources = {{pull.number, {last}, pull.title, pull}}}};
  job.end(status, warning);
  return job;
}

Results run_queue(Session& session, Options options, Queue queue) {
  options.queued = true;
  options.pause = Pause::never;
  return QueueRun(session, options, std::move(queue)).run();
}

}  // namespace backhaul::pipeline
