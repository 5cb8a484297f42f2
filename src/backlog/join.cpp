#include "backlog/join.hpp"

#include "history/claims.hpp"
#include "request/changes.hpp"

namespace backhaul::backlog {

Changes take_unpublished_backport(Backports& unpublished, const Backport& backport) {
  const Changes& needed = backport.remarks.lacking;
  for (auto other = unpublished.begin(); other != unpublished.end(); ++other) {
    const git::Oids held = commits_of(other->plan.sources);
    const auto is_held = [&](const Change& change) { return has(held, change.commits.back()); };
    if (!other->can_proceed() || other->plan.target != backport.plan.target ||
        !std::all_of(needed.begin(), needed.end(), is_held))
      continue;
    Changes changes = other->plan.sources;
    unpublished.erase(other);
    return changes;
  }
  return {};
}

Changes open_backport_to_join(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                              const Backport& backport) {
  const Changes& needed = backport.remarks.lacking;
  request::BackportPulls pulls(clone, policy, forge);
  for (auto pull : pulls.open(backport.plan.target)) {
    const auto is_carried = [&](const Change& change) {
      return history::claim_on(pull, change) != history::Claim::none;
    };
    if (!read_marker(pull.body) || !pulls.is_from_here(pull) ||
        std::none_of(needed.begin(), needed.end(), is_carried))
      continue;
    // This run may have rebuilt it since the list was read.
    pull = forge.downstream().get_pull(pull.number);
    forge.downstream().remember(pull);
    if (!pull.open || !is_untouched(pull) || !std::all_of(needed.begin(), needed.end(), is_carried)) continue;
    const Marker marker = *read_marker(pull.body);
    request::ChangeReader reader(clone, &forge);
    Changes changes = reader.landed(reader.read_pulls(marker.prs));
    if (commits_of(changes).size() == marker.commits.size()) return changes;
  }
  return {};
}

}  // namespace backhaul::backlog
