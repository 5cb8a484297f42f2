#include "backlog/roll_up.hpp"

#include <fmt/format.h>

#include "backport/plan.hpp"
#include "backport/verdicts.hpp"
#include "forge/failure.hpp"
#include "history/claims.hpp"
#include "pick/landing_order.hpp"
#include "report/escape.hpp"
#include "request/labels.hpp"
#include "request/naming.hpp"

namespace backhaul::backlog {
namespace {

/// How often a roll-up is tested again after a failure that did not repeat.
constexpr int most_chance_failures = 3;

Backport without_blame(Backport backport, const std::string& reason) {
  backport.remarks.warnings.push_back(reason);
  backport.silent = true;
  return backport;
}

std::string why_left_out(const Result& result) {
  if (result.error) return result.error->what();
  Strings names;
  for (const auto& conflict : result.conflicts) names.push_back(conflict.path);
  if (!names.empty()) return "it conflicts in " + summarise(names);
  for (const auto& step : result.steps) {
    if (step.status == StepStatus::failed) return fmt::format("the step '{}' fails with it", step.name);
  }
  if (result.status == Status::present) return "the branch has it already";
  return result.warnings.empty() ? status_name(result.status) : result.warnings.back();
}

/// One target's roll-up.
class RollUp {
public:
  RollUp(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, backport::Pipeline& pipeline,
         const std::string& target, const ShowResult& show)
      : clone_(clone),
        policy_(policy),
        forge_(forge),
        pipeline_(pipeline),
        show_(show),
        empty_(backport::plan_target(clone_.origin(), policy_, {policy_.target(target)})) {
    empty_.is_roll_up = true;
    empty_.branch = request::roll_up_branch(policy_.pull_request, target);
  }

  /// The roll-up, published if it passes, after a backport for each change that it leaves out.
  Backports run(const std::vector<long>& pending) {
    if (empty_.stop) return {start(empty_)};
    // The remote lacks the commits that are made here, so it cannot be asked for their history later on.
    clone_.origin().connect(
        {*empty_.base, clone_.origin().fetch_branch(clone_.origin().source_name(policy_.source))});
    Changes changes = those_that_apply(read(pending));
    size_t known_good = 0;
    int chance_failures = 0;
    while (!changes.empty()) {
      Backport whole = start(described(plan_of(changes)));
      clone_.progress().note(fmt::format(
          "{}: {} {}", empty_.target.name, pipeline_.options().no_steps ? "picking" : "testing",
          changes.size() == 1 ? changes[0].reference() : fmt::format("{} changes together", changes.size())));
      pipeline_.prepare(whole);
      if (!whole.verification || !whole.verification->has_failed()) {
        finish(whole);
        break;
      }
      known_good = bisect(changes, known_good);
      // Nobody is blamed for a failure that does not repeat, or that the target has by itself.
      Backport suspect = verify_first(changes, known_good + 1);
      if (!suspect.verification->has_failed()) {
        if (++chance_failures < most_chance_failures) continue;
        finish(without_blame(whole, "its steps fail only some of the time, so no change can be blamed"));
        break;
      }
      const StepResult failure =
          *std::ranges::find(suspect.verification->steps, StepStatus::failed, &StepResult::status);
      if (fails_on_target(suspect, failure, known_good)) {
        if (failure.kind == StepKind::verify) {
          finish(without_blame(whole,
                               empty_.target.name + " fails its verify steps without any of these changes"));
          break;
        }
        suspect = without_blame(suspect, fmt::format("step '{}' fails on {} without this change too",
                                                     failure.name, empty_.target.name));
      }
      suspect.plan.sources = {changes[known_good]};
      suspect.candidate.reset();
      leave_out(suspect);
      changes.erase(changes.begin() + static_cast<long>(known_good));
      changes = those_that_apply(changes);
    }
    if (changes.empty() && open_pull_ && !done_.empty()) {
      const std::string advice = fmt::format("nothing is left of the roll-up #{}; close it", *open_pull_);
      clone_.progress().note(advice);
      done_.back().remarks.warnings.push_back(advice);
    }
    return done_;
  }

private:
  void finish(Backport whole) {
    pipeline_.deliver(whole);
    done_.push_back(std::move(whole));
  }

  /// The changes of the open roll-up, and those of `pending` that no other open backport has.
  Changes read(std::vector<long> pending) {
    request::BackportPulls pulls(clone_, policy_, forge_);
    for (const auto& pull : pulls.open(empty_.target)) {
      const bool is_roll_up = pull.head == empty_.branch && pulls.is_from_here(pull);
      if (is_roll_up && !pulls.can_rebuild(pull)) {
        throw Error(
            ErrorKind::refused,
            fmt::format("someone has pushed to the roll-up #{}, so backhaul adds nothing to it", pull.number),
            "Merge it first, then run this again for the rest.");
      }
      for (const long number : history::claimed_pulls(pull)) std::erase(pending, number);
      if (!is_roll_up) continue;
      open_pull_ = pull.number;
      held_ = history::claimed_pulls(pull);
    }
    append(pending, held_);
    request::ChangeReader reader(clone_, &forge_);
    Changes changes;
    for (const auto& pull : reader.read_pulls(pending)) {
      if (!request::is_wanted(clone_.origin(), policy_, pull, empty_.target.name)) continue;
      Backport unread = start({.target = empty_.target, .sources = {unread_change(pull)}});
      fail_on_error(unread, [&] { append(changes, reader.landed({pull})); });
      if (unread.stop) leave_out(unread);
    }
    pick::sort_by_landing(clone_.repo(), clone_.origin(), changes);
    Changes wanted;
    for (const auto& change : changes) {
      Plan plan = plan_of({change});
      plan.asked = Asked::by_label;
      plan = backport::without_unwanted(pipeline_.history_of(empty_.target), plan, true);
      plan.stop ? leave_out(start(plan)) : append(wanted, plan.sources);
    }
    return wanted;
  }

  /// Tries each change on top of the last one that applied.
  Changes those_that_apply(const Changes& changes) {
    Changes applying;
    Plan plan = empty_;
    for (size_t i = 0; i < changes.size(); ++i) {
      clone_.progress().tick(fmt::format("{}: applying {} ({} of {})", plan.target.name,
                                         changes[i].reference(), i + 1, changes.size()));
      plan.sources = {changes[i]};
      Backport trial = pipeline_.try_out(plan);
      if (const Change* needed = left_out_among(trial.remarks.lacking)) {
        trial.stop = {Status::waiting, fmt::format("it needs {}, which is left out", needed->reference())};
        trial.candidate.reset();
        trial.remarks = {.lacking = trial.remarks.lacking};
      }
      if (trial.can_proceed()) {
        applying.push_back(changes[i]);
        plan.base = trial.candidate->work.head;
      } else {
        leave_out(trial);
      }
    }
    clone_.progress().tick("");
    return applying;
  }

  [[nodiscard]] const Change* left_out_among(const Changes& changes) const {
    for (const auto& change : changes) {
      for (const auto& one : done_) {
        if (one.status() != Status::present && has(commits_of(one.plan.sources), change.commits.back()))
          return &change;
      }
    }
    return nullptr;
  }

  void leave_out(Backport backport) {
    backport.plan.base = empty_.base;
    backport.is_trial = true;
    backport.silent = backport.silent || backport.status() == Status::present;
    show_(result_of(backport));
    done_.push_back(std::move(backport));
  }

  /// The position of the first change with which the steps fail. The first `good` changes are known to pass.
  size_t bisect(const Changes& changes, size_t good) {
    size_t bad = changes.size();
    good = std::min(good, bad - 1);
    // What the open roll-up holds has passed before, so the first other change is the likeliest.
    const auto is_held = [&](const Change& change) { return change.pr && has(held_, *change.pr); };
    const size_t suspect = std::find_if_not(changes.begin(), changes.end(), is_held) - changes.begin();
    while (bad - good > 1) {
      const bool tries_suspect = !held_.empty() && good <= suspect && suspect < bad;
      const size_t middle = tries_suspect ? std::max(suspect, good + 1) : (good + bad) / 2;
      (verify_first(changes, middle).verification->has_failed() ? bad : good) = middle;
    }
    return good;
  }

  Backport verify_first(const Changes& changes, size_t count) {
    clone_.progress().note(fmt::format("{}: looking for the change that fails, with the first {} of {}",
                                       empty_.target.name, count, changes.size()));
    return bisecting_.try_steps(plan_of({changes.begin(), changes.begin() + static_cast<long>(count)}));
  }

  /// A verify step has passed with the `good` changes, if there are any. A generator may not have run for
  /// them.
  bool fails_on_target(const Backport& suspect, const StepResult& failure, size_t good) {
    if (failure.kind == StepKind::api || (failure.kind == StepKind::verify && good > 0)) return false;
    return bisecting_.local_steps(empty_).fails_without_change(*suspect.candidate, failure);
  }

  /// A search needs only to know whether the steps pass, not what tests do without their fix.
  static policy::Policy without_runs_before(policy::Policy policy) {
    for (auto& step : policy.steps.verify) step.before = false;
    for (auto& branch : policy.branches) {
      for (auto& step : branch.steps.verify) step.before = false;
    }
    return policy;
  }

  [[nodiscard]] Plan plan_of(Changes changes) const {
    Plan plan = empty_;
    plan.sources = std::move(changes);
    return request::with_title(policy_, plan);
  }

  [[nodiscard]] Plan described(Plan plan) const {
    if (!done_.empty()) plan.description += "\n\n### Left out\n";
    for (const auto& one : done_) {
      const Change& change = one.plan.sources.at(0);
      plan.description += fmt::format("\n- {} {}: {}", change.reference(), report::md_inert(change.title),
                                      report::md_inert(why_left_out(result_of(one))));
    }
    return plan;
  }

  git::Clone& clone_;
  const policy::Policy& policy_;
  forge::Forge& forge_;
  backport::Pipeline& pipeline_;
  const ShowResult& show_;
  policy::Policy quicker_policy_ = without_runs_before(policy_);
  backport::Pipeline bisecting_ = pipeline_.with(quicker_policy_);
  Plan empty_;  ///< The roll-up's plan, with no change yet.
  std::optional<long> open_pull_;
  std::vector<long> held_;  ///< By the open roll-up.
  Backports done_;
};

}  // namespace

Results run_roll_up(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                    backport::Pipeline& pipeline, const Queue& queue, const ShowResult& show) {
  std::map<std::string, std::vector<long>> pending;
  for (const auto& pull : queue.backlog) {
    for (const auto& target : pull.targets) pending[target.name].push_back(pull.number);
  }
  for (const auto& pull : queue.outdated) {
    if (pull.head == request::roll_up_branch(policy.pull_request, pull.base)) pending[pull.base];
  }
  for (const auto& target : queue.stale_roll_ups) pending[target];
  Backports backports;
  for (const auto& item : pending) {
    const auto failure = catch_failure([&] {
      append(backports, RollUp(clone, policy, forge, pipeline, item.first, show).run(item.second));
    });
    if (failure) backports.push_back(start({.target = policy.target(item.first), .stop = failure}));
  }
  return pipeline.conclude(backports);
}

}  // namespace backhaul::backlog
