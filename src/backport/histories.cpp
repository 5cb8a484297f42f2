#include "backport/histories.hpp"

#include "backport/compose.hpp"
#include "request/destination.hpp"

namespace backhaul::backport {

history::BranchHistory& Histories::of(const Target& target) {
  git::Origin& origin = clone_.origin();
  const git::Oid tip = origin.fetch_branch(target.branch);
  const auto known = histories_.find(target.name);
  if (known != histories_.end() && known->second.tip() == tip) return known->second;
  histories_.erase(target.name);

  history::Comparison comparison{context_for(clone_, policy_, {}, target.name, tip)};
  std::optional<history::ForgeAccess> access;
  if (forge::Forge* forge = forge_()) {
    comparison.repository = forge->site().repository;
    access.emplace(history::ForgeAccess{*forge, clone_, request::push_repository(clone_, policy_, *forge)});
  } else {
    comparison.repository =
        forge::parse_remote_url(clone_.repo().remote_url(origin.remote()).value_or("")).repository;
  }
  return histories_.try_emplace(target.name, comparison, access).first->second;
}

pick::Context Histories::inform(pick::Context context, const Changes& sources) {
  if (sources.empty()) return context;
  history::BranchHistory& history = of(context.branch.target());
  for (const auto& change : sources) {
    const auto& statuses = history.about(change);
    bool reverts = false;
    for (size_t at = 0; at < statuses.size(); ++at) {
      const history::ChangeStatus& status = statuses[at];
      const bool is_there = status.state == history::State::backported || status.is_cut_by_rules;
      if (is_there && !status.backports.empty()) context.backported[change.commits[at]] = status.backports[0];
      reverts = reverts || (!is_there && !status.reverts.empty());
    }
    // The target may no longer have the later ones after a revert that this backport makes first.
    if (reverts) break;
  }
  return context;
}

}  // namespace backhaul::backport
