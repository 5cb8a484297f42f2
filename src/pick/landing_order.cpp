#include "pick/landing_order.hpp"

namespace backhaul::pick {

void sort_by_landing(const git::Repository& repo, git::Origin& origin, Changes& changes) {
  if (changes.size() < 2) return;
  git::Oids ends;
  for (const auto& change : changes) ends.push_back(change.commits.back());
  git::Call walk{{"rev-list", "--date-order", "--reverse", "--stdin"}};
  for (const auto& end : ends) walk.input += end.hex() + "\n";
  if (const auto base = origin.connect(ends)) walk.input += "^" + base->hex() + "\n";
  // The common ancestor is not listed, and so keeps position 0.
  std::map<git::Oid, size_t> position;
  for (const auto& commit : repo.run_for_ids(walk)) position.emplace(commit, position.size() + 1);
  std::stable_sort(changes.begin(), changes.end(), [&](const Change& a, const Change& b) {
    return position[a.commits.back()] < position[b.commits.back()];
  });
  std::set<git::Oid> seen;
  for (auto& change : changes)
    std::erase_if(change.commits, [&](const git::Oid& id) { return !seen.insert(id).second; });
  std::erase_if(changes, [](const Change& change) { return change.commits.empty(); });
}

}  // namespace backhaul::pick
