#include "pipeline/queue.hpp"

#include <fmt/core.h>

#include "pick/landed.hpp"
#include "pipeline/announce.hpp"
#include "pipeline/changes.hpp"
#include "pipeline/dependents.hpp"
#include "pipeline/hand_off.hpp"
#include "pipeline/run.hpp"
#include "policy/labels.hpp"

namespace backhaul::pipeline {
namespace {

/// Publishing reads all of a hand-off's sources again before it writes, which must fit in an hour's quota.
constexpr long max_handed_off = 50;

Strings targets_wished(const Request& request) {
  Strings targets;
  for (const auto& wish : request.wishes) targets.push_back(wish.target);
  return targets;
}

/// Also fetches, at once, what all of them need. Merge times cannot give the order: a merge queue lands
/// several pull requests in one second.
void put_in_landing_order(Session& session, std::vector<Request>& requests) {
  if (requests.size() < 2) return;
  pick::Changes ends;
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

class QueueRun {
public:
  QueueRun(Session& session, const Options& options) : session_(session), options_(options) {}

  [[nodiscard]] bool takes_more() const {
    const auto is_live = [](const Job& job) { return job.is_live(); };
    return !cut_off_ && std::count_if(unpublished_.begin(), unpublished_.end(), is_live) < max_handed_off;
  }

  Jobs plan(const Request& request) {
    Job unread = ended_job(request.pull, "", report::Status::clean, "");
    attempt(unread, [&] {
      unread.result.sources = request.read
                                  ? pick::Changes{request.read()}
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
    for (auto& job : jobs) {
      if (job.is_live() && cut_off_) {
        job.end(report::Status::skipped, "GitHub gave out before its turn; run again");
      } else if (job.is_live()) {
        attempt(job, [&] { advance_or_join(job); });
      }
      job.silent = job.silent || cut_off_ || (swept && job.result.status == report::Status::present);
    }
    announce(session_, options_, jobs);
    append(options_.hand_off.empty() ? published_ : unpublished_, jobs);
  }

  report::Results finish() {
    if (options_.hand_off.empty()) return conclude(session_, options_, published_);
    write_hand_off(session_, options_, unpublished_);
    return conclude(session_, options_, unpublished_);
  }

private:
  void attempt(Job& job, const std::function<void()>& stage) {
    guard(job, [&] {
      try {
        stage();
      } catch (const github::Refusal&) {
        throw;
      } catch (const Error& error) {
        cut_off_ = cut_off_ || error.kind() == ErrorKind::github;
        throw;
      }
    });
  }

  void advance_or_join(Job& job) {
    advance(session_, options_, job);
    if (session_.policy().resolve.dependents != policy::Dependents::join ||
        job.result.prerequisites.empty() || job.result.pull_request) {
      return;
    }
    pick::Changes changes = backport_to_join(session_, job, unpublished_);
    if (changes.empty()) return;
    append(changes, job.result.sources);
    pick::sort_by_landing(session_.repo(), session_.origin(), changes);
    job = plan_backport(session_, options_, job.result.target,
                        job.by_label ? Asked::by_label : Asked::explicitly, changes);
    if (job.is_live()) advance(session_, options_, job);
  }

  Session& session_;
  const Options& options_;
  Jobs published_;
  Jobs unpublished_;
  bool cut_off_ = false;  ///< GitHub has stopped answering, or its quota is used up.
};

}  // namespace

std::vector<Wish> labelled_wishes(Session& session, const github::PullRequest& pull) {
  std::vector<Wish> wishes;
  for (const auto& target : labelled_targets(session, pull)) {
    const bool queued = has(pull.labels, std::string(policy::queue_label_prefix) + target);
    wishes.push_back({target, queued ? Asked::explicitly : Asked::by_label});
  }
  return wishes;
}

Job ended_job(const github::PullRequest& pull, const std::string& target, report::Status status,
              const std::string& warning) {
  const git::Oid last(pull.merged ? pull.merge_commit : pull.head_commit);
  Job job{.result = {.target = target, .sources = {{pull.number, {last}, pull.title, pull}}}};
  job.end(status, warning);
  return job;
}

report::Results run_queue(Session& session, Options options, Queue queue) {
  options.queued = true;
  options.pause = Pause::never;
  QueueRun run(session, options);
  for (auto& job : queue.planned) run.serve({std::move(job)}, false);
  put_in_landing_order(session, queue.requests);
  size_t left = queue.requests.size();
  for (const auto& request : queue.requests) {
    if (!run.takes_more()) break;
    if (queue.requests.size() > 1)
      session.progress().note(fmt::format("backporting #{}, with {} to go", request.pull.number, left - 1));
    run.serve(run.plan(request), request.swept);
    --left;
  }
  if (left > 0) {
    session.progress().note(
        fmt::format("{} pull requests were not reached; `backhaul pick --pending` carries on", left));
  }
  return run.finish();
}

}  // namespace backhaul::pipeline
