#include "backlog/offers.hpp"

#include "backport/branch_status.hpp"

namespace backhaul::backlog {
namespace {

Changes recent_changes(git::Clone& clone, forge::Forge* forge, const std::string& source) {
  Changes changes;
  if (forge == nullptr) {
    for (const auto& id : clone.repo().run_for_ids({{"rev-list", "--first-parent", "--max-count=100",
                                                     clone.origin().fetch_branch(source).hex()}})) {
      changes.push_back(change_of_commit(clone.objects().commit(id)));
    }
    return changes;
  }
  // A forge cannot sort by the time of merging, but a merge is an update.
  auto pulls =
      forge->list_pulls({.state = forge::PullQuery::State::closed, .base = source, .recent_only = true});
  std::sort(pulls.begin(), pulls.end(),
            [](const auto& a, const auto& b) { return a.merged_at > b.merged_at; });
  for (const auto& pull : pulls) {
    if (pull.merged) changes.push_back({.pr = pull.number, .title = pull.title});
  }
  return changes;
}

}  // namespace

std::vector<Offer> list_offers(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                               const Strings& targets) {
  std::vector<Offer> offers;
  const auto offer_of = [&](const Change& change) -> Offer& {
    const auto found = std::find_if(offers.begin(), offers.end(), [&](const Offer& offer) {
      return offer.change.reference() == change.reference();
    });
    return found != offers.end() ? *found : offers.emplace_back(Offer{change});
  };
  for (const auto& target : targets.empty() ? policy.release_branches() : targets) {
    for (const auto& change : backport::owed_changes(clone, policy, forge, target))
      add_once(offer_of(change).owed_to, target);
  }
  for (const auto& change : recent_changes(clone, forge, policy.source)) offer_of(change);
  return offers;
}

}  // namespace backhaul::backlog
