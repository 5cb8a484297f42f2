#include "history/needs.hpp"

#include <fmt/format.h>

#include "history/exclusions.hpp"
#include "history/messages.hpp"
#include "history/shortcut.hpp"

namespace backhaul::history {

bool Needs::has_code_of(size_t at) {
  both_.read_rest(source_[at]);
  return both_.branch_tip.has_code_of(source_[at]);
}

/// Why the branch needs a change for the sake of an earlier one; empty if it does not.
std::string Needs::why_it_follows(size_t at) {
  const LogEntry& entry = source_[at];
  const std::string& branch = comparison_.branch.name;
  if (entry.reverted_by || entry.edits.empty() || entry.only_merges) return "";
  const auto by_lines = records_.reverts_older.find(at);
  const bool reverts_older =
      entry.reverts_older || (by_lines != records_.reverts_older.end() && by_lines->second);
  if (reverts_older && has_code_of(at))
    return fmt::format("it reverts a change that {} has had since it was cut", branch);
  std::string why;
  const auto follow = [&](const std::vector<size_t>& changes, const char* verb) {
    for (const size_t earlier : changes) {
      if (is_backported(earlier)) why = fmt::format("it {} {}, which {} has", verb, name_of(earlier), branch);
    }
  };
  follow(entry.fixes, "fixes");
  follow(entry.partly_reverted, "reverts a part of");
  follow(entry.all_reverted, "reverts");
  if (!why.empty() || !entry.relands || entry.repeats) return why;
  const size_t first = *entry.relands;
  if (request(first).requested) return fmt::format("it lands {} again, which was requested", name_of(first));
  if (!is_backported(first) && !presences_.of(first).reverted_by) return "";
  return fmt::format("it lands {} again, which was backported to {}", name_of(first), branch);
}

const Request& Needs::request(size_t at) {
  if (const auto known = requests_.find(at); known != requests_.end()) return known->second;
  const LogEntry& entry = source_[at];
  Request request;
  if (const auto label = records_.labels.find(at); label != records_.labels.end())
    request.label = label->second;
  request.why = request.label.empty() ? why_it_follows(at) : fmt::format("labelled '{}'", request.label);
  // Offline, that somebody once backported it is the only sign of a request.
  request.requested = !request.why.empty() || records_.open_backports.contains(at) ||
                      (!records_.are_known && !entry.repeats && presences_.of(at).reverted_by);
  // A shallow clone cannot tell an old commit from a word that looks like one.
  const git::Repository& repo = comparison_.repo;
  if (!request.requested && !entry.fixes_older.empty() && !entry.reverted_by && !is_backported(at) &&
      has_code_of(at) && (repo.is_shallow() || repo.resolve(entry.fixes_older))) {
    request.suggested = true;
    request.why = fmt::format("it says that it fixes {}, and {} has the code that it changes",
                              entry.fixes_older.substr(0, 9), comparison_.branch.name);
  }
  return requests_[at] = request;
}

bool Needs::is_withdrawn(size_t at) {
  if (!source_[at].reverted_by) return false;
  both_.read_rest(source_[at]);
  for (const auto& edit : source_[at].edits) {
    for (const auto& line : edit.lines) {
      if (line.weight != Weight::trivial && !edit.is_rename && !both_.superseder(line.key, at) &&
          both_.source_lines.find(line.key).empty() && both_.source_tip.agrees(edit, line))
        return false;
    }
  }
  return true;
}

/// Whether the branch has the code that a change edits, and none of its lines. That holds wherever the
/// shortcut answers.
bool Needs::has_all_to_bring(size_t at) {
  const auto shows = [&](const FileEdit& edit) {
    return std::ranges::any_of(edit.lines, [&](const Line& line) {
      return line.weight != Weight::trivial && both_.branch_tip.agrees(edit, line);
    });
  };
  return (has_code_of(at) && std::ranges::none_of(source_[at].edits, shows)) ||
         (both_.unreadable().empty() && do_files_lack(comparison_, source_[at].change));
}

bool Needs::has_nothing_to_revert(size_t at) {
  const LogEntry& entry = source_[at];
  if (entry.undone().empty()) return false;
  // Reverting a revert lands the first change again.
  const auto first = entry.reverts ? source_[*entry.reverts].reverts : std::nullopt;
  if (!speaks_of_reverting(entry.change.title, entry.message) && records_.labels.contains(at) &&
      !(first && records_.open_backports.contains(*first)) && has_all_to_bring(at))
    return false;
  if (first && !source_[*first].reverts)
    return !entry.relands && !is_backported(*entry.reverts) &&
           (is_backported(*first) || request(*first).requested);
  std::set<Hash> taken_back;
  for (const size_t earlier : entry.undone()) {
    // The backport of an amended re-land has lines of the first version too.
    const auto& relands = both_.source.relands_of(earlier);
    const bool is_replaced = std::any_of(relands.begin(), relands.end(), [&](size_t later) {
      return later > at && !source_[later].repeats && presences_.of(later).lack.is_clear();
    });
    if (is_backported(earlier) && !is_replaced) return false;
    for (const auto& edit : source_[earlier].edits) {
      for (const auto& line : edit.lines) taken_back.insert(opposite(line.key));
    }
  }
  // A revert may come with a better fix.
  size_t own = 0;
  for (const auto& edit : entry.edits) {
    for (const auto run : distinct(edit.lines)) own += taken_back.contains(run[0].key) ? 0 : 1;
  }
  return own * 4 <= entry.size;
}

/// The changes with this one's patch, oldest first.
std::vector<size_t> Needs::copies_of(size_t at) const {
  std::vector<size_t> copies{both_.source.first_copy(at)};
  for (const size_t reland : both_.source.relands_of(at)) {
    if (source_[reland].repeats) copies.push_back(reland);
  }
  return copies;
}

std::optional<Omission> Needs::exclusion(size_t at) const {
  std::optional<Omission> found;
  for (const size_t copy : copies_of(at)) {
    const policy::Exclusion* listed =
        find_exclusion(comparison_.branch, source_[copy].change.pr, source_[copy].all_commits());
    if (listed == nullptr) continue;
    const std::string why = "the policy excludes it: " + listed->reason;
    if (copy == at) return Omission{Reason::policy, why};
    found = {Reason::policy, fmt::format("{} is the same change, and {}", name_of(copy), why)};
  }
  return found;
}

std::optional<Omission> Needs::why_moot(size_t at) {
  const LogEntry& entry = source_[at];
  const std::string& branch = comparison_.branch.name;
  if (entry.only_merges) return Omission{Reason::empty, "it only merges " + branch};
  if (entry.edits.empty()) {
    return entry.skipped ? Omission{Reason::path_rules, "the policy skips all its paths"}
                         : Omission{Reason::empty, "it is empty: it changes no file"};
  }
  if (has_nothing_to_revert(at)) {
    const size_t reverted = entry.undone().back();
    std::string why = fmt::format("it reverts {}{}, which {} lacks", entry.reverts ? "" : "a part of ",
                                  name_of(reverted), branch);
    const auto open = records_.open_backports.find(reverted);
    if (entry.reverts && open != records_.open_backports.end() && !entry.reverted_by)
      why += fmt::format("; #{}, the open backport of that, should be closed", open->second.number);
    return Omission{Reason::nothing_to_revert, why};
  }
  if (is_withdrawn(at)) return Omission{Reason::reverted, ""};
  // Of changes with one patch, an open one is backported, or else the last that is requested.
  size_t chosen = at;
  for (const size_t copy : copies_of(at)) {
    if (const auto open = records_.open_backports.find(copy); open != records_.open_backports.end()) {
      if (copy == at && !open->second.is_by_patch) return std::nullopt;
      if (copy == at)
        return Omission{Reason::open_elsewhere, "a backport of other commits has the same patch"};
      return Omission{Reason::open_elsewhere,
                      fmt::format("{} is the same change, and its backport #{} is open", name_of(copy),
                                  open->second.number)};
    }
    if (request(copy).requested && !source_[copy].reverted_by) chosen = copy;
  }
  if (chosen == at) return std::nullopt;
  return Omission{Reason::repeated,
                  fmt::format("{} is the same change, and is the one to backport", name_of(chosen))};
}

}  // namespace backhaul::history
