#include <unordered_map>

#include "history/history.hpp"

namespace backhaul::history {
namespace {

/// Whether `later` makes most of the lines of `reverted` again, and little else.
bool makes_most_again(const Landing& later, const Landing& reverted) {
  if (!reverted.is_read || later.edits.size() > 2 * reverted.edits.size() + 1) return false;
  size_t shared = 0;
  size_t in_those_files = 0;
  bool adds = false;
  for (const auto& edit : later.edits) {
    const auto old_edit = std::find_if(reverted.edits.begin(), reverted.edits.end(),
                                       [&](const FileEdit& other) { return other.name == edit.name; });
    if (old_edit == reverted.edits.end()) continue;
    for (const auto run : distinct(edit.lines)) {
      ++in_those_files;
      if (with_key(old_edit->lines, run[0].key).empty()) continue;
      ++shared;
      adds = adds || run[0].is_added();
    }
  }
  return adds && shared * 3 >= reverted.size * 2 && shared * 2 >= in_those_files;
}

/// Goes through a history from its oldest landing on.
class RevertLinker {
public:
  explicit RevertLinker(History& history) : history_(history), landings_(history.landings) {}

  void link(size_t at) {
    Landing& landing = landings_[at];
    landing.partly_reverted = partly_reverted_in_words(at);
    landing.all_reverted = reverted_in_words(at);
    if (landing.is_read && landing.balance != 0) {
      const auto earlier = by_balance_.find(-landing.balance);
      if (landing.all_reverted.empty() && earlier != by_balance_.end())
        landing.all_reverted = {earlier->second};
      by_balance_[landing.balance] = at;
    }
    link_reland(at);
    if (!landing.all_reverted.empty()) {
      landing.reverts = landing.all_reverted.back();
      landing.reverts_older = false;
      landing.partly_reverted.clear();
    }
    for (const size_t earlier : landing.all_reverted) last_revert_[earlier] = at;
    by_title_[plain_title(landing.change.title)] = at;
    if (landing.merged.size() == 1) by_title_.emplace(plain_title(landing.merged_subject), at);
  }

  /// A revert stands unless a later one that stands takes exactly it back.
  void mark_reverted() {
    for (size_t at = landings_.size(); at-- > 0;) {
      const Landing& landing = landings_[at];
      if (landing.reverted_by || (landing.relands && !landing.repeats)) continue;
      for (const size_t earlier : landing.all_reverted) landings_[earlier].reverted_by = at;
    }
  }

private:
  [[nodiscard]] std::optional<size_t> find_by_title(const Target& target) const {
    const auto found = by_title_.find(target.title);
    if (target.title.empty() || found == by_title_.end()) return std::nullopt;
    const Landing& candidate = landings_[found->second];
    const bool is_namesake = target.pull && candidate.change.pr && candidate.change.pr != target.pull &&
                             !contains(candidate.message, "#" + std::to_string(*target.pull));
    return is_namesake ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::vector<size_t> partly_reverted_in_words(size_t at) const {
    const Target target = partly_reverted_by(landings_[at].change.title, landings_[at].message);
    std::vector<size_t> found;
    for (const auto& reference : target.references) {
      if (const auto earlier = history_.find(reference); earlier && *earlier < at) add_once(found, *earlier);
    }
    if (const auto earlier = find_by_title(target); earlier && found.empty()) found = {*earlier};
    return found;
  }

  std::vector<size_t> reverted_in_words(size_t at) {
    Landing& landing = landings_[at];
    const bool is_squash = landing.merged.size() > 1 || contains(landing.message, "\n* ");
    const Target target = reverted_by(landing.change.title, landing.message, is_squash);
    std::vector<size_t> found;
    bool names_a_part = false;
    for (const auto& reference : target.references) {
      const auto earlier = history_.find(reference);
      if (!earlier || *earlier >= at) continue;
      const Landing& named = landings_[*earlier];
      // Reverting one commit of a merge leaves the rest of it standing.
      const auto is_named = [&](const git::Oid& id) { return contains(landing.message, id.hex()); };
      const bool is_all = reference.pull || named.id().hex().starts_with(reference.commit) ||
                          named.merged.size() <= 1 ||
                          std::all_of(named.merged.begin(), named.merged.end(), is_named);
      names_a_part = names_a_part || !is_all;
      for (const size_t one : history_.find_all(reference))
        add_once(is_all ? found : landing.partly_reverted, one);
    }
    std::sort(found.begin(), found.end());
    if (const auto earlier = find_by_title(target); earlier && found.empty() && !names_a_part)
      found = {*earlier};
    const bool names_a_change = !target.references.empty() || contains(landing.change.title, "\"");
    landing.reverts_older = !target.empty() && names_a_change && !names_a_part &&
                            !target.title.starts_with("revert") && relanded_by(landing.change.title).empty();
    return found;
  }

  /// The reverted change that a landing brings back: by reverting the revert, by its title, or by its lines.
  [[nodiscard]] std::optional<size_t> find_relanded(const Landing& landing) const {
    if (!landing.all_reverted.empty()) return landings_[landing.all_reverted.back()].reverts;
    const Target target = relanded_by(landing.change.title);
    auto named = find_by_title(target.empty() ? Target{.title = plain_title(landing.change.title)} : target);
    if (!named && !target.references.empty()) named = history_.find(target.references[0]);
    if (named && last_revert_.contains(*named) && !target.empty()) return named;
    for (auto one = last_revert_.rbegin(); one != last_revert_.rend(); ++one) {
      const Landing& reverted = landings_[one->first];
      if (last_revert_.contains(one->second) || relanded_.contains(one->first)) continue;
      if (makes_most_again(landing, reverted) || (one->first == named && shares_a_file(landing, reverted)))
        return one->first;
    }
    return std::nullopt;
  }

  static bool shares_a_file(const Landing& left, const Landing& right) {
    return std::any_of(left.edits.begin(), left.edits.end(), [&](const FileEdit& edit) {
      return std::any_of(right.edits.begin(), right.edits.end(),
                         [&](const FileEdit& other) { return other.name == edit.name; });
    });
  }

  void link_reland(size_t at) {
    Landing& landing = landings_[at];
    const auto first = find_relanded(landing);
    if (!first) return;
    const Landing& original = landings_[*first];
    const size_t revert =
        landing.all_reverted.empty() ? last_revert_.at(*first) : landing.all_reverted.back();
    const bool follows_amendment = landings_[revert].relands && !landings_[revert].repeats;
    if (landing.patch == original.patch && (landing.size > 0 || !landing.all_reverted.empty()) &&
        !follows_amendment) {
      landing.repeats = original.repeats.value_or(*first);
      add_once(landing.all_reverted, revert);
    } else if (landing.size > 0 && landing.patch == landings_[revert].inverse_patch) {
      // It only takes back a revert of a part, so the original stands whole again.
      add_once(landing.all_reverted, revert);
      return;
    } else if (landings_[revert].relands) {
      return;  // It reverts a change for the second time.
    }
    landing.relands = first;
    relanded_.insert(*first);
  }

  const History& history_;
  std::vector<Landing>& landings_;
  std::unordered_map<std::string, size_t> by_title_;
  std::unordered_map<Hash, size_t> by_balance_;
  std::map<size_t, size_t> last_revert_;  ///< For each landing that has been reverted so far.
  std::set<size_t> relanded_;
};

}  // namespace

void History::link_reverts() {
  for (auto& landing : landings)
    landing.reverts = landing.reverted_by = landing.relands = landing.repeats = std::nullopt;
  RevertLinker linker(*this);
  for (size_t at = 0; at < landings.size(); ++at) linker.link(at);
  linker.mark_reverted();
}

}  // namespace backhaul::history
