#include "pipeline/outbox.hpp"

#include <fmt/format.h>

#include "github/rate_limit.hpp"
#include "pipeline/announce.hpp"
#include "pipeline/publish_stage.hpp"

namespace backhaul::pipeline {
namespace {

constexpr size_t largest_batch = 16;
/// GitHub can fail on one pull request for good, as on a huge diff, and that must not hold up the rest.
constexpr int failures_of_an_outage = 3;

}  // namespace

void Outbox::work_on(Job& job, const std::function<void()>& stage) {
  if (cut_off_) {
    job.end(Status::skipped, "GitHub gave out before its turn; run again");
    return;
  }
  guard(job, [&] {
    try {
      stage();
    } catch (const github::Refusal&) {
      throw;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::forge) throw;
      job.silent = true;
      cut_off_ = cut_off_ || ++failures_ == failures_of_an_outage ||
                 dynamic_cast<const github::RateLimited*>(&error) != nullptr;
      throw;
    }
  });
}

bool Outbox::holds_branch(const std::string& branch) const {
  return std::any_of(waiting_.begin(), waiting_.end(), [&](const Turn& turn) {
    return std::any_of(turn.jobs.begin(), turn.jobs.end(),
                       [&](const Job& job) { return job.result.branch == branch; });
  });
}

void Outbox::add(Turn turn) {
  const bool need_not_wait = turn.due.empty() && waiting_.empty();
  waiting_.push_back(std::move(turn));
  if (need_not_wait) return send();
  if (waiting_.size() < batch_size_) return;
  batch_size_ = std::min(2 * batch_size_, largest_batch);
  send();
}

void Outbox::push_new_branches() {
  if (cut_off_ || options_.dry_run) return;
  std::map<std::string, git::Oid> branches;
  for (const auto& turn : waiting_) {
    for (const size_t index : turn.due) {
      const Job& job = turn.jobs[index];
      if (job.is_live() && !job.existing && !session_.destination().tip(job.result.branch))
        branches.emplace(job.result.branch, job.result.head.value());
    }
  }
  if (branches.size() < 2) return;
  session_.progress().tick(fmt::format("pushing {} branches", branches.size()));
  session_.destination().try_to_create(branches);
  session_.progress().tick("");
}

void Outbox::send() {
  push_new_branches();
  for (auto& turn : std::exchange(waiting_, {})) {
    for (const size_t index : turn.due) {
      Job& job = turn.jobs[index];
      work_on(job, [&] { deliver(session_, options_, job); });
    }
    for (auto& job : turn.jobs)
      job.silent = job.silent || cut_off_ || (turn.swept && job.result.status == Status::present);
    announce(session_, options_, turn.jobs);
    append(sent_, turn.jobs);
  }
}

}  // namespace backhaul::pipeline
