#include "backlog/queue.hpp"

#include <fmt/format.h>

#include "backlog/join.hpp"
#include "backlog/push_batch.hpp"
#include "backport/hand_off.hpp"
#include "backport/plan.hpp"
#include "backport/prove.hpp"
#include "forge/failure.hpp"
#include "pick/landed.hpp"
#include "pick/landing_order.hpp"
#include "request/labels.hpp"

namespace backhaul::backlog {
namespace {

/// Publishing reads all of a hand-off's sources again before it writes, which must fit in an hour's quota.
constexpr long max_handed_off = 50;
constexpr size_t first_part_of_backlog = 16;

/// Also fetches, at once, what all of them need. Merge times cannot give the order: a merge queue lands
/// several pull requests in one second. One whose commit cannot be fetched goes first, and fails in its turn.
void put_in_landing_order(git::Clone& clone, std::vector<Request>& requests) {
  if (requests.size() < 2) return;
  git::Origin& origin = clone.origin();
  Changes ends;
  git::Oids wanted;
  int depth = 1;
  for (const auto& request : requests) {
    if (!git::Oid::is_valid(request.pull.merge_commit)) continue;
    ends.push_back(unread_change(request.pull));
    depth = std::max(depth, pick::landing_depth(request.pull));
    wanted.emplace_back(request.pull.merge_commit);
    for (const auto& target : request.targets) {
      if (const auto tip = origin.tip(target.name)) add_once(wanted, *tip);
    }
  }
  const auto cannot_fetch = [&](const git::Oids& commits) {
    return catch_failure([&] { origin.fetch(commits, depth); }).has_value();
  };
  if (cannot_fetch(wanted)) {
    // If the remote itself is gone, this ends the run before each pull request is tried in vain.
    origin.reread(origin.default_branch());
    std::erase_if(ends, [&](const Change& end) { return cannot_fetch(end.commits); });
  }
  pick::sort_by_landing(clone.repo(), origin, ends);
  std::map<std::string, size_t> place;
  for (const auto& end : ends) place.emplace(end.commits[0].hex(), place.size() + 1);
  std::stable_sort(requests.begin(), requests.end(), [&](const Request& a, const Request& b) {
    return std::pair(place[a.pull.merge_commit], a.pull.stack_position) <
           std::pair(place[b.pull.merge_commit], b.pull.stack_position);
  });
}

/// Splits a backlog, oldest first, into parts that double. Those merged in one second stay together.
std::vector<std::vector<PendingPull>> in_parts(std::vector<PendingPull> backlog) {
  std::stable_sort(backlog.begin(), backlog.end(),
                   [](const auto& a, const auto& b) { return a.merged_at < b.merged_at; });
  std::vector<std::vector<PendingPull>> parts;
  for (auto& pending : backlog) {
    if (parts.empty() || (parts.back().size() >= first_part_of_backlog << (parts.size() - 1) &&
                          parts.back().back().merged_at != pending.merged_at))
      parts.emplace_back();
    parts.back().push_back(std::move(pending));
  }
  return parts;
}

class QueueRun {
public:
  QueueRun(backport::Pipeline& pipeline, Queue queue, const ShowResult& show)
      : pipeline_(pipeline), queue_(std::move(queue)), batch_(pipeline, show) {}

  Results run() {
    for (const auto& pull : queue_.outdated) rebuild(pull);
    serve_in_order(std::move(queue_.requests));
    for (const auto& part : in_parts(queue_.backlog)) serve_in_order(read(part));
    if (left_ > 0) {
      clone_.progress().note(
          fmt::format("{} pull requests were not reached; `backhaul pick --pending` carries on", left_));
    }
    batch_.send();
    if (hands_off()) backport::write_hand_off(clone_, policy_, pipeline_.options, batch_.sent());
    return pipeline_.conclude(batch_.sent());
  }

private:
  [[nodiscard]] bool hands_off() const { return !pipeline_.options.hand_off.empty(); }

  [[nodiscard]] bool takes_more() {
    const auto goes_on = [](const Backport& backport) { return backport.result.can_proceed(); };
    return !batch_.is_cut_off() && (!hands_off() || std::count_if(batch_.sent().begin(), batch_.sent().end(),
                                                                  goes_on) < max_handed_off);
  }

  void rebuild(const PullRequest& pull) {
    if (!takes_more()) return;
    const Marker marker = read_marker(pull.body).value();
    Strings words = marker.prs.empty() ? marker.commits : Strings();
    for (const long number : marker.prs) words.push_back(fmt::format("#{}", number));
    Backport backport = start({.target = pull.base});
    batch_.work_on(backport, [&] {
      backport = start(
          backport::plan_backport(clone_.origin(), policy_, {pull.base}, reader_.read(words, {pull.base})));
    });
    serve({backport}, false);
    --left_;
  }

  std::vector<Request> read(const std::vector<PendingPull>& part) {
    std::vector<Request> requests;
    for (const auto& pending : part) {
      if (!takes_more()) break;
      Request request{.targets = pending.targets, .from_backlog = true};
      Backport unread = start({.target = pending.targets[0].name, .sources = {{.pr = pending.number}}});
      unread.silent = true;
      batch_.work_on(unread, [&] { request.pull = pipeline_.forge()->get_pull(pending.number); });
      if (!unread.result.can_proceed()) batch_.add({{unread}});
      std::erase_if(request.targets, [&](const Target& target) {
        return !request::is_wanted(clone_.origin(), policy_, request.pull, target.name);
      });
      if (!request.pull.open && !request.targets.empty()) {
        requests.push_back(std::move(request));
      } else {
        --left_;
      }
    }
    return requests;
  }

  void serve_in_order(std::vector<Request> requests) {
    if (takes_more()) put_in_landing_order(clone_, requests);
    for (const auto& request : requests) {
      if (!takes_more()) break;
      if (--left_ > 0 || requests.size() > 1)
        clone_.progress().note(fmt::format("backporting #{}, with {} to go", request.pull.number, left_));
      serve(plan(request), request.from_backlog);
    }
  }

  Backports plan(const Request& request) {
    Changes changes;
    Backport unread = start({.sources = {unread_change(request.pull)}});
    batch_.work_on(unread, [&] {
      changes = request.read ? Changes{request.read()}
                             : reader_.landed({request.pull}, request::names_of(request.targets));
    });
    Backports backports;
    for (const auto& target : request.targets) {
      unread.plan.target = unread.result.target = target.name;
      backports.push_back(changes.empty()
                              ? unread
                              : start(backport::plan_backport(clone_.origin(), policy_, target, changes)));
    }
    return backports;
  }

  void serve(Backports backports, bool from_backlog) {
    const bool slow = std::any_of(backports.begin(), backports.end(),
                                  [&](const Backport& one) { return runs_commands(one); });
    PushBatch::Group group{std::move(backports), from_backlog};
    for (const size_t index : backport::working_order(group.backports)) {
      Backport& backport = group.backports[index];
      if (!backport.result.can_proceed()) continue;
      // Nothing that is ready waits for a build, and two backports with one branch must see each other.
      if (slow || batch_.holds_branch(backport.plan.branch)) batch_.send();
      batch_.work_on(backport, [&] {
        prepare_or_join(backport);
        if (slow) return pipeline_.deliver(backport);
        if (backport.candidate && !hands_off()) group.due.insert(index);
      });
    }
    batch_.add(std::move(group));
  }

  [[nodiscard]] bool runs_commands(const Backport& one) const {
    using backport::any_command;
    const policy::Steps steps = policy_.branch(one.plan.target).steps;
    return one.result.can_proceed() && !pipeline_.options.no_steps &&
           (any_command(steps.generate) || any_command(steps.format) || any_command(steps.verify) ||
            !policy_.repair.command.empty());
  }

  void prepare_or_join(Backport& backport) {
    const auto catch_up = [&] { batch_.send(); };
    pipeline_.prepare(backport, nullptr, catch_up);
    const Result& result = backport.result;
    if (policy_.resolve.dependents != policy::Dependents::join || result.can_proceed() ||
        result.prerequisites.empty() || result.pull_request)
      return;
    Changes changes = hands_off() ? take_unpublished_backport(batch_.sent(), result) : Changes();
    if (changes.empty()) changes = open_backport_to_join(clone_, policy_, *pipeline_.forge(), result);
    if (changes.empty()) return;
    append(changes, result.sources);
    pick::sort_by_landing(clone_.repo(), clone_.origin(), changes);
    backport = start(
        backport::plan_backport(clone_.origin(), policy_, {result.target, backport.plan.asked}, changes));
    pipeline_.prepare(backport, nullptr, catch_up);
  }

  backport::Pipeline& pipeline_;
  Queue queue_;
  git::Clone& clone_ = pipeline_.clone;
  const policy::Policy& policy_ = pipeline_.policy;
  request::ChangeReader reader_{clone_, pipeline_.forge()};
  size_t left_ = queue_.outdated.size() + queue_.requests.size() + queue_.backlog.size();
  PushBatch batch_;
};

}  // namespace

Change unread_change(const PullRequest& pull) {
  const std::string& last = pull.merged ? pull.merge_commit : pull.head_commit;
  return {pull.number, {git::Oid::is_valid(last) ? git::Oid(last) : git::Oid()}, pull.title, pull};
}

Results run_queue(backport::Pipeline& pipeline, Queue queue, const ShowResult& show) {
  return QueueRun(pipeline, std::move(queue), show).run();
}

}  // namespace backhaul::backlog
