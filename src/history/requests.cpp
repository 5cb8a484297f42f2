#include <fmt/format.h>

#include "history/assessment.hpp"
#include "history/exclusions.hpp"

/// The half of `Assessment` that asks whether the branch needs a change.
namespace backhaul::history {
namespace {

/// How many distinct lines of a revert do something other than take back a line of `reverted`.
size_t count_own_lines(const Landing& revert, const std::vector<const Landing*>& reverted) {
  std::set<Hash> keys;
  for (const Landing* landing : reverted) {
    for (const auto& edit : landing->edits) {
      for (const auto& line : edit.lines) keys.insert(opposite(line.key));
    }
  }
  size_t count = 0;
  for (const auto& edit : revert.edits) {
    for (const auto run : distinct(edit.lines)) count += keys.contains(run[0].key) ? 0 : 1;
  }
  return count;
}

}  // namespace

void Assessment::find_request(size_t at) {
  const Landing& landing = source_[at];
  const std::string& branch = comparison_.branch.name;
  ChangeStatus& status = statuses_[at];
  std::string why;
  if (!landing.reverted_by && !landing.edits.empty()) {
    for (const size_t earlier : divergence_.fixed_by(at)) {
      if (is_held(earlier)) why = fmt::format("it fixes {}, which {} has", name_of(earlier), branch);
    }
    for (const size_t earlier : landing.partly_reverted) {
      if (is_held(earlier))
        why = fmt::format("it reverts a part of {}, which {} has", name_of(earlier), branch);
    }
    for (const size_t earlier : landing.all_reverted) {
      if (is_held(earlier)) why = fmt::format("it reverts {}, which {} has", name_of(earlier), branch);
    }
    if (landing.reverts_older && matcher_.has_code_of(at))
      why = fmt::format("it reverts a change that {} has had since it was cut", branch);
    if (const auto first = landing.relands; why.empty() && first && !landing.repeats) {
      if (statuses_[*first].requested) {
        why = fmt::format("it lands {} again, which was requested", name_of(*first));
      } else if (is_held(*first) || matcher_.find(*first).reverted_by) {
        why = fmt::format("it lands {} again, which was backported to {}", name_of(*first), branch);
      }
    }
  }
  if (const auto label = records_.labels.find(at); label != records_.labels.end()) {
    status.label = label->second;
    why = fmt::format("labelled '{}'", status.label);
  }
  // Offline, that somebody once backported it is the only sign of a request.
  status.requested = !why.empty() || records_.open_backports.contains(at) ||
                     (!records_.are_known && !landing.repeats && matcher_.find(at).reverted_by);
  const std::string& older = divergence_.older_fixed_by(at);
  if (!status.requested && !older.empty() && !landing.reverted_by && !is_held(at) &&
      matcher_.has_code_of(at)) {
    status.suggested = true;
    why = fmt::format("it says that it fixes {}, and {} has the code that it changes", older, branch);
  }
  requests_[at] = why;
}

std::vector<size_t> Assessment::relands_of(size_t at) const {
  std::vector<size_t> found;
  for (auto [one, end] = relands_.equal_range(source_[at].repeats.value_or(at)); one != end; ++one)
    found.push_back(one->second);
  return found;
}

bool Assessment::is_withdrawn(size_t at) const {
  return source_[at].reverted_by && !matcher_.outlives_revert(at);
}

bool Assessment::has_nothing_to_revert(size_t at) const {
  const Landing& landing = source_[at];
  if (landing.undone().empty()) return false;
  // Reverting a revert lands the first change again.
  if (const auto first = landing.reverts ? source_[*landing.reverts].reverts : std::nullopt;
      first && !source_[*first].reverts) {
    return !landing.relands && !is_held(*landing.reverts) &&
           (is_held(*first) || statuses_.at(*first).requested);
  }
  std::vector<const Landing*> reverted;
  for (const size_t earlier : landing.undone()) {
    // The backport of an amended re-land has lines of the first version too.
    const auto relands = relands_of(earlier);
    const bool is_replaced = std::any_of(relands.begin(), relands.end(), [&](size_t later) {
      return later > at && !source_[later].repeats && is_held(later) &&
             matcher_.find(later).incomplete.empty();
    });
    if (is_held(earlier) && !is_replaced) return false;
    reverted.push_back(&source_[earlier]);
  }
  // A revert may come with a better fix.
  return count_own_lines(landing, reverted) * 4 <= landing.size;
}

std::vector<size_t> Assessment::landings_of_patch(size_t at) const {
  std::vector<size_t> landings{source_[at].repeats.value_or(at)};
  for (const size_t reland : relands_of(at)) {
    if (source_[reland].repeats) landings.push_back(reland);
  }
  return landings;
}

/// An exclusion holds for every landing of the same patch.
std::string Assessment::why_excluded(size_t at) const {
  std::string why;
  for (const size_t one : landings_of_patch(at)) {
    const Landing& landing = source_[one];
    git::Oids commits = landing.merged;
    commits.push_back(landing.id());
    if (landing.stack) commits.push_back(*landing.stack);
    const policy::Exclusion* exclusion = find_exclusion(comparison_.branch, landing.change.pr, commits);
    if (exclusion == nullptr) continue;
    if (one == at) return describe(*exclusion);
    why = fmt::format("{} is the same change, and {}", name_of(one), describe(*exclusion));
  }
  return why;
}

/// Of the landings of one patch, the one that is backported: an open one, or else the first that is
/// requested. If the branch has followed a revert, it follows the last re-land too.
size_t Assessment::landing_to_backport(size_t at) const {
  std::vector<size_t> requested;
  for (const size_t one : landings_of_patch(at)) {
    if (records_.open_backports.contains(one)) return one;
    if (statuses_.at(one).requested && !source_[one].reverted_by) requested.push_back(one);
  }
  if (requested.empty()) return at;
  return matcher_.find(at).reverted_by ? requested.back() : requested.front();
}

}  // namespace backhaul::history
