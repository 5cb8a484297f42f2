#include "backlog/pending.hpp"

#include <fmt/format.h>

#include "backport/plan.hpp"
#include "history/claims.hpp"
#include "history/exclusions.hpp"
#include "publish/status_comment.hpp"
#include "request/labels.hpp"
#include "request/naming.hpp"

namespace backhaul::backlog {
namespace {

/// A closed pull request as a search by label shows it. One that was not merged may have been pushed.
struct Labelled {
  PullRequest pull;  ///< Only its number, backport labels and count of comments.
  forge::ListedPull listed;
};

/// The backports of one target.
struct TargetRecords {
  std::map<long, PullRequest> open;  ///< By source.
  long newest = 0;                   ///< Of backhaul's own open backports.
  Strings closed;                    ///< The sources whose backports a person closed.
};

/// Finds the labelled pull requests that are still owed.
class PendingSearch {
public:
  PendingSearch(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, Strings targets,
                PendingOptions options)
      : clone_(clone), policy_(policy), forge_(forge), targets_(std::move(targets)), options_(options) {}

  /// With `held_up_only`, it takes only those whose backport waited or conflicted before.
  Queue plan(bool held_up_only) {
    Queue queue;
    for (const auto& entry : labelled_pulls()) {
      const Labelled& source = entry.second;
      PendingPull pending{entry.first, source.listed.merged_at,
                          request::labelled_targets(origin_, policy_, source.pull.labels)};
      std::erase_if(pending.targets,
                    [&](const auto& target) { return !is_owed(source, target.name, held_up_only); });
      if (!pending.targets.empty()) queue.backlog.push_back(std::move(pending));
    }
    if (open_count_ > 0)
      clone_.progress().note(fmt::format("backports that are open already: {}", open_count_));
    for (const auto& [target, records] : records_) {
      if (records.closed.empty()) continue;
      clone_.progress().note(fmt::format(
          "not tried again for {}, since their backports were closed: {}; pick them by name, or exclude them",
          target, summarise(records.closed, 20)));
    }
    queue.stale_roll_ups = stale_roll_ups_;
    for (const auto& target : served_) {
      for (const auto& pull : pulls_.open(policy_.target(target))) {
        if (is_outdated(pull)) queue.outdated.push_back(pull);
      }
    }
    return queue;
  }

private:
  std::map<long, Labelled> labelled_pulls() {
    std::map<long, Labelled> found;
    const auto is_served = [&](const Target& target) {
      return (targets_.empty() || has(targets_, target.name)) && origin_.tip(target.branch) &&
             policy_.branch(target.name).state != policy::State::retired;
    };
    for (const auto& label : forge_.list_labels()) {
      const auto asked = request::labelled_targets(origin_, policy_, {label});
      if (std::none_of(asked.begin(), asked.end(), is_served)) continue;
      for (const auto& listed : forge_.pulls_with_label(label)) {
        if (listed.open) continue;
        const Labelled one{{.number = listed.number, .comments = listed.comments}, listed};
        found.emplace(listed.number, one).first->second.pull.labels.push_back(label);
      }
    }
    return found;
  }

  bool is_owed(const Labelled& source, const std::string& target, bool held_up_only) {
    if ((!targets_.empty() && !has(targets_, target)) ||
        !request::is_wanted(origin_, policy_, source.pull, target))
      return false;
    add_once(served_, target);
    TargetRecords& records = records_of(target);
    const auto is_due = [&] {
      return !held_up_only || has({Status::waiting, Status::conflict}, said_about(source, target).status);
    };
    const auto open = records.open.find(source.pull.number);
    if (open == records.open.end()) {
      const history::PastBackport past =
          histories_.of(policy_.target(target)).past_backport(source.pull.number);
      if (past == history::PastBackport::closed && !held_up_only && !is_excluded(source, target))
        records.closed.push_back(fmt::format("#{}", source.pull.number));
      // A person may have closed its backport longer ago than the forge's list reaches.
      if (past == history::PastBackport::none &&
          source.listed.merged_at < forge_.downstream().lists_are_whole_since())
        return false;
      const bool is_merged = past == history::PastBackport::merged;
      return (is_merged ? options_.names_merged : past == history::PastBackport::none && is_due()) &&
             is_still_needed(source, target, is_merged);
    }
    ++open_count_;
    if (open->second.head == request::roll_up_branch(policy_.pull_request, target) &&
        is_excluded(source, target))
      add_once(stale_roll_ups_, target);
    return may_be_unfinished(source, open->second, records) && !is_outdated(open->second) && is_due();
  }

  [[nodiscard]] bool is_excluded(const Labelled& source, const std::string& target) const {
    return history::find_exclusion(policy_.branch(target), source.pull.number, {}) != nullptr;
  }

  TargetRecords& records_of(const std::string& target) {
    if (records_.contains(target)) return records_[target];
    TargetRecords records;
    for (const auto& pull : pulls_.open(policy_.target(target))) {
      for (const long number : history::claimed_pulls(pull)) records.open.emplace(number, pull);
      if (read_marker(pull.body)) records.newest = std::max(records.newest, pull.number);
    }
    return records_[target] = records;
  }

  /// What backhaul's comment on a pull request says about a target.
  publish::Section said_about(const Labelled& source, const std::string& target) {
    return publish::read_sections(publish::status_comments(forge_, forge_.comments_on(source.pull)))[target];
  }

  /// Whether an interrupted run may have left the backport without its metadata, or its source without a
  /// comment.
  bool may_be_unfinished(const Labelled& source, const PullRequest& pull, const TargetRecords& records) {
    const auto marker = read_marker(pull.body);
    if (!marker) return false;
    if (source.pull.comments == 0 || marker->auto_merge || marker->needs_metadata) return true;
    // Reading comments takes a request, which is spent on the one backport that a run can have stopped at.
    return pull.number == records.newest && !said_about(source, pull.base).links_backport;
  }

  bool is_outdated(const PullRequest& pull) {
    if (!pulls_.can_rebuild(pull)) return false;
    const Marker marker = *read_marker(pull.body);
    return marker.operation == Operation::pick && (options_.refresh || marker.unfinished) &&
           marker.base != origin_.tip(pull.base).value_or(git::Oid()).hex();
  }

  /// Whether history leaves something of it to backport, as far as it can tell without a request.
  /// A change whose backport `is_merged` is never picked again unasked, but is named if it still blocks.
  bool is_still_needed(const Labelled& source, const std::string& target, bool is_merged) {
    const long number = source.pull.number;
    if (is_excluded(source, target)) return false;
    const auto statuses = histories_.of(policy_.target(target)).about_listed(source.listed);
    if (!statuses) return !is_merged;
    std::string why;
    for (const auto& status : *statuses) {
      if (!status.blocks() || status.state == history::State::open) continue;
      if (!is_merged && status.needs_decision.empty()) return true;
      why = status.evidence + "; pick it by name, or exclude it";
    }
    if (why.empty() && !is_merged && !statuses->empty() &&
        statuses->back().state != history::State::backported)
      why = statuses->back().evidence;
    if (!why.empty()) clone_.progress().note(fmt::format("skipped #{} for {}: {}", number, target, why));
    return false;
  }

  git::Clone& clone_;
  const policy::Policy& policy_;
  forge::Forge& forge_;
  Strings targets_;
  PendingOptions options_;
  git::Origin& origin_ = clone_.origin();
  request::BackportPulls pulls_{clone_, policy_, forge_};
  backport::Histories histories_{clone_, policy_, &forge_};
  Strings served_ = targets_;
  Strings stale_roll_ups_;
  std::map<std::string, TargetRecords> records_;
  size_t open_count_ = 0;
};

}  // namespace

Queue plan_pending(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                   const Strings& targets, PendingOptions options) {
  backport::require_some_target(clone.origin(), policy, targets);
  return PendingSearch(clone, policy, forge, targets, options).plan(false);
}

Queue plan_retries(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                   const std::string& target) {
  return PendingSearch(clone, policy, forge, {target}, {.refresh = true}).plan(true);
}

}  // namespace backhaul::backlog
