#include "backlog/push_batch.hpp"

#include <fmt/format.h>

#include "backport/signing.hpp"
#include "forge/failure.hpp"
#include "request/destination.hpp"

namespace backhaul::backlog {
namespace {

constexpr size_t largest_batch = 16;
/// A forge can fail on one pull request for good, as on a huge diff, and that must not hold up the rest.
constexpr int failures_of_an_outage = 3;

}  // namespace

void PushBatch::work_on(Backport& backport, const std::function<void()>& work) {
  Result& result = backport.result;
  if (result.error) return;
  if (cut_off_) {
    result.status = Status::skipped;
    result.warnings.push_back(pipeline_.forge()->capabilities().name +
                              " stopped answering or reached its rate limit before this backport was "
                              "published; run the same command again");
    return;
  }
  fail_on_error(result, work);
  const auto failed_for = [&](ErrorKind kind) { return result.error && result.error->kind() == kind; };
  if (!failed_for(ErrorKind::outage) && !failed_for(ErrorKind::rate_limit)) return;
  backport.silent = true;
  cut_off_ = cut_off_ || ++failures_ == failures_of_an_outage || failed_for(ErrorKind::rate_limit);
}

bool PushBatch::holds_branch(const std::string& branch) const {
  return std::any_of(waiting_.begin(), waiting_.end(), [&](const Group& group) {
    return std::any_of(group.backports.begin(), group.backports.end(),
                       [&](const auto& backport) { return backport.plan.branch == branch; });
  });
}

void PushBatch::add(Group group) {
  const bool need_not_wait = group.due.empty() && waiting_.empty();
  waiting_.push_back(std::move(group));
  if (need_not_wait) return send();
  if (waiting_.size() < batch_size_) return;
  batch_size_ = std::min(2 * batch_size_, largest_batch);
  send();
}

void PushBatch::push_new_branches() {
  if (cut_off_ || pipeline_.options.dry_run) return;
  const auto remote = [&]() -> git::Origin& {
    return request::push_remote(pipeline_.clone, pipeline_.policy, pipeline_.forge());
  };
  std::map<std::string, git::Oid> branches;
  for (const auto& group : waiting_) {
    for (const size_t index : group.due) {
      const Result& result = group.backports[index].result;
      if (result.can_proceed() && !group.backports[index].existing && !remote().tip(result.branch) &&
          !backport::wants_forge_signature(pipeline_.clone.repo(), pipeline_.policy,
                                           pipeline_.forge()->downstream(), result.target))
        branches.emplace(result.branch, result.head.value());
    }
  }
  if (branches.size() < 2) return;
  pipeline_.clone.progress().tick(fmt::format("pushing {} branches", branches.size()));
  remote().try_to_create(branches);
  pipeline_.clone.progress().tick("");
}

void PushBatch::send() {
  push_new_branches();
  for (auto& group : std::exchange(waiting_, {})) {
    for (const size_t index : group.due) {
      Backport& backport = group.backports[index];
      work_on(backport, [&] { pipeline_.deliver(backport); });
    }
    for (auto& backport : group.backports)
      backport.silent =
          backport.silent || cut_off_ || (group.from_backlog && backport.result.status == Status::present);
    pipeline_.announce(group.backports);
    for (const auto& backport : group.backports) {
      if (!backport.awaiting_since) show_(backport.result);
    }
    append(sent_, group.backports);
  }
}

}  // namespace backhaul::backlog
