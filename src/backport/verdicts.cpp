#include "backport/verdicts.hpp"
#include "forge/failure.hpp"
#include "history/exclusions.hpp"
#include "request/exclusions.hpp"
#include "request/labels.hpp"

#include <fmt/format.h>

namespace backhaul::backport {
namespace {

using history::ChangeStatus;
using history::FollowUp;
using history::Reason;

std::string explain(const Change& change, const ChangeStatus& status) {
  return fmt::format("{}: {}",
                     change.commits.size() == 1 ? change.reference() : status.change.commits.back().brief(),
                     status.evidence);
}

Concern concern_about(const Change& change, const FollowUp& later, const std::string& source) {
  const std::string which = fmt::format("{} ({})", later.change.reference(), later.change.title);
  if (later.kind == FollowUp::Kind::fix) {
    return {
        ConcernKind::fixed_later, "",
        fmt::format("{} has since fixed {} in {}, so backport that too", source, change.reference(), which)};
  }
  if (later.kind == FollowUp::Kind::taken_out) {
    return {
        ConcernKind::reverted, "",
        fmt::format("{} has since taken the code of {} out again, in {}", source, change.reference(), which)};
  }
  return {ConcernKind::reverted, "",
          fmt::format("{} has since reverted {}{} in {}{}", source,
                      later.kind == FollowUp::Kind::partial_revert ? "a part of " : "", change.reference(),
                      which, later.reland.empty() ? "" : ", and landed it again in " + later.reland)};
}

Concerns check_excluded_parts(history::BranchHistory& history, const std::string& target,
                              const Change& change) {
  const auto parts = history.excluded_within(change);
  if (parts.is_clear()) return {};
  if (parts.is_not_checked()) {
    return {{ConcernKind::not_checked, "",
             fmt::format("could not check whether {} contains an excluded change: {}", change.reference(),
                         parts.why_not_checked())}};
  }
  Concerns concerns;
  for (const auto& part : parts.value()) {
    concerns.push_back(
        {ConcernKind::excluded, "",
         fmt::format("{} contains {}{}, which is excluded from {}: {}", change.reference(),
                     history::excluded_pull(part) ? "#" : "", part.change, target, part.reason)});
  }
  return concerns;
}

}  // namespace

Plan without_unwanted(history::BranchHistory& history, Plan plan, bool is_unattended) {
  Changes wanted;
  git::Oids kept;  // As history names them.
  Strings reasons;
  for (const auto& change : plan.sources) {
    const auto& statuses = history.about(change);
    Change rest = change;
    rest.commits.clear();
    bool withholds_some = false;  // Of what the source has.
    bool has_the_rest = true;
    for (size_t at = 0; at < statuses.size(); ++at) {
      const ChangeStatus& status = statuses[at];
      const bool reverts_a_kept_one = std::any_of(status.reverts.begin(), status.reverts.end(),
                                                  [&](const git::Oid& id) { return has(kept, id); });
      // Composing finds for itself that nothing is left of a change, and says why.
      const bool is_moot = status.left_out == Reason::reverted || status.left_out == Reason::repeated ||
                           (status.left_out == Reason::nothing_to_revert && !reverts_a_kept_one);
      const bool is_unwanted = is_moot || status.left_out == Reason::policy ||
                               (is_unattended && status.reverted_on_branch && !status.needs_decision.empty());
      if (status.left_out == Reason::open_elsewhere || (is_unwanted && plan.asked == Asked::by_label)) {
        add_once(reasons, explain(change, status));
        withholds_some = withholds_some || !is_moot;
      } else {
        has_the_rest = has_the_rest && status.state == history::State::backported;
        rest.commits.push_back(change.commits[at]);
        kept.push_back(status.change.commits.back());
      }
    }
    // Picking just that rest would call the whole change `present`.
    if (!rest.commits.empty() && !(withholds_some && has_the_rest)) wanted.push_back(std::move(rest));
  }
  if (wanted.empty()) {
    plan.stop = {Status::skipped, join(reasons, "; ")};
    return plan;
  }
  plan.sources = std::move(wanted);
  for (const auto& reason : reasons) plan.warnings.push_back("left out " + reason);
  return plan;
}

Strings reasons_against(history::BranchHistory& history, git::Origin& origin, const policy::Policy& policy,
                        const policy::Branch& today, const Plan& plan) {
  Strings reasons;
  for (const auto& change : plan.sources) {
    const auto add = [&](const std::string& why) { add_once(reasons, change.reference() + ": " + why); };
    if (const auto* exclusion = history::find_exclusion(today, change.pr, change.commits))
      add("the policy excludes it: " + exclusion->reason);
    if (is_among(change, plan.prerequisites)) continue;
    for (const auto& status : history.about(change)) {
      if (status.left_out == history::Reason::reverted) add(status.evidence);
    }
    if (change.pull && has(plan.labelled, change.pull->number) &&
        !has(request::names_of(request::labelled_targets(origin, policy, change.pull->labels)), today.name))
      add(fmt::format("its label for {} was removed", today.name));
  }
  return reasons;
}

Concerns check_open_exclusions(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                               const Plan& plan) {
  Concerns concerns;
  const auto failure = catch_failure([&] {
    for (const auto& open : request::open_exclusions(clone, policy, forge, plan.target.name)) {
      for (const auto& change : plan.sources) {
        if (const auto* exclusion = history::find_exclusion(open.proposed, change.pr, change.commits)) {
          concerns.push_back({ConcernKind::excluded, "",
                              fmt::format("#{} is open to exclude {} from {}: {}", open.pull.number,
                                          change.reference(), plan.target.name, exclusion->reason)});
        }
      }
    }
  });
  if (failure)
    concerns.push_back({ConcernKind::not_checked, "",
                        fmt::format("could not read the open exclusions: {}", failure->error->what())});
  return concerns;
}

Verdicts verdicts_on(history::BranchHistory& history, const std::string& target, const Changes& changes,
                     Applied applied, const std::string& source) {
  const bool changes_nothing = applied == Applied::changes_nothing;
  Verdicts verdicts;
  verdicts.is_empty = changes_nothing;
  for (const auto& change : changes) {
    if (!changes_nothing) append(verdicts.concerns, check_excluded_parts(history, target, change));
    for (const auto& status : history.about(change)) {
      if (status.state == history::State::not_checked) {
        add_once(verdicts.concerns,
                 {ConcernKind::not_checked, "",
                  fmt::format("could not check what {} has of {}", target, explain(change, status))});
      }
      verdicts.is_empty = verdicts.is_empty && status.left_out == Reason::empty;
      const bool is_partial =
          !status.backports.empty() && status.state != history::State::backported && !status.is_coincidence;
      const bool is_unwanted =
          status.left_out == Reason::nothing_to_revert || status.left_out == Reason::policy;
      if (is_partial || status.has_merged_draft || status.left_out == Reason::empty ||
          (changes_nothing && is_unwanted)) {
        const std::string lead = is_partial ? fmt::format("{} has a part of ", target) : "";
        add_once(verdicts.warnings, lead + explain(change, status));
        if (changes_nothing && status.left_out != Reason::empty) verdicts.denies_present = true;
      }
      if (status.left_out == Reason::policy && !changes_nothing) {
        add_once(verdicts.concerns,
                 {ConcernKind::excluded, "",
                  fmt::format("{} is excluded from {}: {}", change.reference(), target, status.evidence)});
      }
      for (const auto& later : status.missing_follow_ups) {
        if (is_among(later.change, changes)) continue;
        const Concern concern = concern_about(change, later, source);
        changes_nothing ? add_once(verdicts.warnings, concern.detail) : add_once(verdicts.concerns, concern);
      }
    }
  }
  return verdicts;
}

}  // namespace backhaul::backport
