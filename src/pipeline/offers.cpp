#include "pipeline/offers.hpp"

#include "release/status.hpp"

namespace backhaul::pipeline {
namespace {

constexpr size_t recent_offers = 15;

Changes recent_changes(Session& session) {
  const std::string source = session.source_branch();
  Changes changes;
  if (session.settings().local) {
    for (const auto& id : session.repo().run_for_ids({{"rev-list", "--first-parent", "--max-count=100",
                                                       session.origin().fetch_branch(source).hex()}})) {
      changes.push_back(change_of_commit(session.objects().commit(id)));
    }
    return changes;
  }
  // GitHub cannot sort by the time of merging, but a merge is an update.
  auto pulls = github::list_pulls(
      session.github(), "state=closed&sort=updated&direction=desc&base=" + github::url_encode(source), 1);
  std::sort(pulls.begin(), pulls.end(),
            [](const auto& a, const auto& b) { return a.merged_at > b.merged_at; });
  for (const auto& pull : pulls) {
    if (pull.merged) changes.push_back({.pr = pull.number, .title = pull.title});
  }
  return changes;
}

}  // namespace

std::vector<Offer> list_offers(Session& session, const Strings& targets) {
  std::vector<Offer> offers;
  const auto offer_of = [&](const Change& change) -> Offer& {
    const auto found = std::find_if(offers.begin(), offers.end(), [&](const Offer& offer) {
      return offer.change.reference() == change.reference();
    });
    return found != offers.end() ? *found : offers.emplace_back(Offer{change});
  };
  for (const auto& target : targets.empty() ? session.release_branches() : targets) {
    for (const auto& change : owed_changes(session, target)) add_once(offer_of(change).owed_to, target);
  }
  const size_t limit = offers.size() + recent_offers;
  for (const auto& change : recent_changes(session)) {
    if (offers.size() < limit) offer_of(change);
  }
  return offers;
}

}  // namespace backhaul::pipeline
