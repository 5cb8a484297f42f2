#include "history/excluded_parts.hpp"

#include "history/edit_reader.hpp"
#include "history/exclusions.hpp"

namespace backhaul::history {

std::vector<policy::Exclusion> find_excluded_parts(const Comparison& comparison, const Divergence& both,
                                                   const Change& change, RecordReader* reader) {
  const policy::Exclusion* of_change = find_exclusion(comparison.branch, change.pr, change.commits);
  std::optional<std::set<Hash>> own;
  std::vector<policy::Exclusion> found;
  for (const auto& exclusion : comparison.branch.exclude) {
    if (&exclusion == of_change) continue;
    git::Oids commits;
    if (!excluded_pull(exclusion)) {
      const std::string id = lower(exclusion.change);
      if (!both.source.find_commit(id) && !both.branch.find_commit(id))
        commits = fetch_commit(comparison, id, reader);
    } else if (reader != nullptr) {
      commits = reader->commits_in_feature_branch(both, exclusion);
    }
    if (commits.empty()) continue;
    if (!own) own = line_keys(comparison, change.commits, Weight::ordinary);
    const std::set<Hash> excluded = line_keys(comparison, commits, Weight::ordinary);
    // A later commit of the feature branch may undo it.
    const size_t shared = std::ranges::count_if(excluded, [&](Hash key) {
      return own->contains(key) && (!own->contains(opposite(key)) || excluded.contains(opposite(key)));
    });
    if (shared > 0 && shared * 2 >= excluded.size()) found.push_back(exclusion);
  }
  return found;
}

}  // namespace backhaul::history
