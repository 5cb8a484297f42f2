#include <unordered_map>

#include "history/log.hpp"

namespace backhaul::history {
namespace {

/// Whether `later` makes most of the lines of `reverted` again, and little else.
bool makes_most_again(const LogEntry& later, const LogEntry& reverted) {
  if (!reverted.is_read || later.edits.size() > 2 * reverted.edits.size() + 1) return false;
  size_t shared = 0;
  size_t in_those_files = 0;
  bool adds = false;
  for (const auto& edit : later.edits) {
    const FileEdit* old_edit = reverted.edit_of(edit.name);
    if (old_edit == nullptr) continue;
    for (const auto run : distinct(edit.lines)) {
      ++in_those_files;
      if (with_key(old_edit->lines, run[0].key).empty()) continue;
      ++shared;
      adds = adds || run[0].is_added();
    }
  }
  return adds && shared * 3 >= reverted.size * 2 && shared * 2 >= in_those_files;
}

enum class Undone { nothing, part, all };

/// How much of `earlier` the lines of `later` undo. Until their files are read, it may be a part.
Undone how_much_undone(const LogEntry& later, const LogEntry& earlier) {
  bool undoes_some = false;
  bool leaves_some = !earlier.is_read;
  for (const auto& edit : earlier.edits) {
    const FileEdit* undoing = later.edit_of(edit.name);
    if (undoing != nullptr && !(undoing->is_read && edit.is_read)) return Undone::part;
    const Weight least = edit.least_telling();
    for (const auto& line : edit.lines) {
      if (line.weight < least) continue;
      const bool is_undone = undoing != nullptr && !with_key(undoing->lines, opposite(line.key)).empty();
      (is_undone ? undoes_some : leaves_some) = true;
    }
  }
  return !undoes_some ? Undone::nothing : leaves_some ? Undone::part : Undone::all;
}

/// Goes through a log from its oldest entry on.
class RevertLinker {
public:
  explicit RevertLinker(Log& log) : log_(log), entries_(log.entries) {}

  void link(size_t at) {
    LogEntry& entry = entries_[at];
    entry.partly_reverted = partly_reverted_in_words(at);
    entry.all_reverted = reverted_in_words(at);
    if (entry.is_read && entry.balance != 0) {
      const auto earlier = by_balance_.find(-entry.balance);
      if (entry.all_reverted.empty() && earlier != by_balance_.end()) entry.all_reverted = {earlier->second};
      by_balance_[entry.balance] = at;
    }
    link_reland(at);
    if (!entry.all_reverted.empty()) {
      entry.reverts = entry.all_reverted.back();
      entry.reverts_older = false;
      entry.partly_reverted.clear();
    }
    for (const size_t earlier : entry.all_reverted) last_revert_[earlier] = at;
    by_title_[plain_title(entry.change.title)] = at;
    if (entry.merged.size() == 1) by_title_.emplace(plain_title(entry.merged_subject), at);
  }

  /// A revert stands unless a later one that stands takes exactly it back.
  void mark_reverted() {
    for (size_t at = entries_.size(); at-- > 0;) {
      const LogEntry& entry = entries_[at];
      if (entry.reverted_by || (entry.relands && !entry.repeats)) continue;
      for (const size_t earlier : entry.all_reverted) entries_[earlier].reverted_by = at;
    }
  }

private:
  [[nodiscard]] std::optional<size_t> find_by_title(const Target& target) const {
    const auto found = by_title_.find(target.title);
    if (target.title.empty() || found == by_title_.end()) return std::nullopt;
    const LogEntry& candidate = entries_[found->second];
    const bool is_namesake = target.pull && candidate.change.pr && candidate.change.pr != target.pull &&
                             !contains(candidate.message, "#" + std::to_string(*target.pull));
    return is_namesake ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::vector<size_t> partly_reverted_in_words(size_t at) const {
    const Target target = partly_reverted_by(entries_[at].change.title, entries_[at].message);
    std::vector<size_t> found;
    for (const auto& reference : target.references) {
      if (const auto earlier = log_.find(reference); earlier && *earlier < at) add_once(found, *earlier);
    }
    if (const auto earlier = find_by_title(target); earlier && found.empty()) found = {*earlier};
    return found;
  }

  std::vector<size_t> reverted_in_words(size_t at) {
    LogEntry& entry = entries_[at];
    const bool is_squash = entry.merged.size() > 1 || contains(entry.message, "\n* ");
    const Target target = reverted_by(entry.change.title, entry.message, is_squash);
    std::vector<size_t> found;
    bool names_a_part = false;
    for (const auto& reference : target.references) {
      const auto earlier = log_.find(reference);
      if (!earlier || *earlier >= at) continue;
      const LogEntry& named = entries_[*earlier];
      // Reverting one commit of a merge leaves the rest of it standing.
      const auto is_named = [&](const git::Oid& id) { return contains(entry.message, id.hex()); };
      const bool is_all = reference.pull || named.id().hex().starts_with(reference.commit) ||
                          named.merged.size() <= 1 ||
                          std::all_of(named.merged.begin(), named.merged.end(), is_named);
      names_a_part = names_a_part || !is_all;
      for (const size_t one : log_.find_all(reference)) add_once(is_all ? found : entry.partly_reverted, one);
    }
    entry.may_revert_older = false;
    for (const auto& reference : target.unsure) {
      entry.may_revert_older = entry.may_revert_older || !log_.find(reference);
      for (const size_t one : log_.find_all(reference)) {
        const Undone undone = one < at ? how_much_undone(entry, entries_[one]) : Undone::nothing;
        if (undone != Undone::nothing) add_once(undone == Undone::all ? found : entry.partly_reverted, one);
      }
    }
    std::sort(found.begin(), found.end());
    if (const auto earlier = find_by_title(target); earlier && found.empty() && !names_a_part)
      found = {*earlier};
    const bool names_a_change =
        !target.references.empty() || (!target.title.empty() && contains(entry.change.title, "\""));
    entry.reverts_older = names_a_change && !names_a_part && !target.title.starts_with("revert") &&
                          relanded_by(entry.change.title).empty();
    return found;
  }

  /// The reverted change that an entry brings back: by reverting the revert, by its title, or by its lines.
  [[nodiscard]] std::optional<size_t> find_relanded(const LogEntry& entry) const {
    if (!entry.all_reverted.empty()) return entries_[entry.all_reverted.back()].reverts;
    const Target target = relanded_by(entry.change.title);
    auto named = find_by_title(target.empty() ? Target{.title = plain_title(entry.change.title)} : target);
    if (!named && !target.references.empty()) named = log_.find(target.references[0]);
    if (named && last_revert_.contains(*named) && !target.empty()) return named;
    for (auto one = last_revert_.rbegin(); one != last_revert_.rend(); ++one) {
      const LogEntry& reverted = entries_[one->first];
      if (last_revert_.contains(one->second) || relanded_.contains(one->first)) continue;
      if (makes_most_again(entry, reverted) || (one->first == named && entry.shares_a_file(reverted)))
        return one->first;
    }
    return std::nullopt;
  }

  void link_reland(size_t at) {
    LogEntry& entry = entries_[at];
    const auto first = find_relanded(entry);
    if (!first) return;
    const LogEntry& original = entries_[*first];
    const size_t revert = entry.all_reverted.empty() ? last_revert_.at(*first) : entry.all_reverted.back();
    const bool follows_amendment = entries_[revert].relands && !entries_[revert].repeats;
    if (entry.patch == original.patch && (entry.size > 0 || !entry.all_reverted.empty()) &&
        !follows_amendment) {
      entry.repeats = original.repeats.value_or(*first);
      add_once(entry.all_reverted, revert);
    } else if (entry.size > 0 && entry.patch == entries_[revert].inverse_patch) {
      // It only takes back a revert of a part, so the original stands whole again.
      add_once(entry.all_reverted, revert);
      return;
    } else if (entries_[revert].relands) {
      return;  // It reverts a change for the second time.
    }
    entry.relands = first;
    entries_[log_.first_copy(*first)].relanded_by.push_back(at);
    relanded_.insert(*first);
  }

  const Log& log_;
  std::vector<LogEntry>& entries_;
  std::unordered_map<std::string, size_t> by_title_;
  std::unordered_map<Hash, size_t> by_balance_;
  std::map<size_t, size_t> last_revert_;  ///< For each entry that has been reverted so far.
  std::set<size_t> relanded_;
};

}  // namespace

void Log::link_reverts() {
  for (auto& entry : entries) {
    entry.reverts = entry.reverted_by = entry.relands = entry.repeats = std::nullopt;
    entry.relanded_by.clear();
  }
  RevertLinker linker(*this);
  for (size_t at = 0; at < entries.size(); ++at) linker.link(at);
  linker.mark_reverted();
}

}  // namespace backhaul::history
