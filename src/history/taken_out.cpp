#include "history/taken_out.hpp"

#include "history/trials.hpp"
#include "model/finding.hpp"

namespace backhaul::history {
namespace {

using Edits = std::vector<const FileEdit*>;

/// Tests and documentation may stay behind when a fix goes.
Edits main_edits(const LogEntry& change) {
  const Role highest = change.highest_role();
  Edits edits;
  for (const auto& edit : change.edits) {
    if (highest != Role::release_note && role_of(edit.path) == highest) edits.push_back(&edit);
  }
  return edits;
}

/// The changes after `after` that make at least half of these lines, oldest first.
std::vector<size_t> makers_of(const LineIndex& index, const std::set<Hash>& keys, size_t after) {
  std::map<size_t, size_t> counts;
  for (const Hash key : keys) {
    for (const auto& posting : index.find(key)) {
      if (posting.change > after) ++counts[posting.change];
    }
  }
  std::vector<size_t> makers;
  for (const auto& [change, count] : counts) {
    if (count * 2 >= keys.size()) makers.push_back(change);
  }
  return makers;
}

/// Whether a later change leaves a file as `edit` found it, and not rewritten or deleted.
bool restores(const git::Objects& objects, const LogEntry& later, const FileEdit& edit) {
  const FileEdit* undoing = later.edit_of(edit.name);
  if (undoing == nullptr) return false;
  if (undoing->after == edit.before) return true;
  const auto is_undone = [&](const Line& line) {
    return !with_key(undoing->lines, opposite(line.key)).empty();
  };
  const auto was_removed = [](const Line& line) { return !line.is_added(); };
  if (std::ranges::all_of(edit.lines, is_undone) && std::ranges::any_of(edit.lines, was_removed)) return true;
  const Remainder rest = remainder_of(hash_of(edit.name), objects.content(edit.before),
                                      objects.content(undoing->after), objects.content(edit.after));
  return !rest.conflicts && !rest.clean.empty();
}

/// Whether a later change adds most of the new lines again, to whichever file.
bool moves(const Comparison& comparison, const LogEntry& later, const Edits& edits) {
  std::vector<git::FileChange> files;
  for (const FileEdit* edit : edits) files.push_back({edit->path, edit->before, edit->after});
  std::set<Hash> added = line_keys(comparison, files, Weight::ordinary);
  std::erase_if(added, [](Hash key) { return !Line{key}.is_added(); });
  const std::set<Hash> theirs = line_keys(comparison, later.id(), Weight::ordinary);
  const size_t again = std::ranges::count_if(added, [&](Hash key) { return theirs.contains(key); });
  return again * 2 > added.size();
}

}  // namespace

std::optional<size_t> taken_out_by(const Comparison& comparison, const Divergence& both, size_t change) {
  const std::vector<LogEntry>& source = both.source.entries;
  if (!source[change].is_read || source[change].reverted_by) return std::nullopt;
  const Edits edits = main_edits(source[change]);
  std::set<Hash> made;
  std::set<Hash> undone;
  for (const FileEdit* edit : edits) {
    const Weight least = edit->has_line_of(Weight::ordinary) ? Weight::ordinary : Weight::trivial;
    for (const auto& line : edit->lines) {
      if (line.weight < least) continue;
      made.insert(line.key);
      undone.insert(opposite(line.key));
    }
  }
  for (const size_t at : makers_of(both.source_lines, undone, change)) {
    const LogEntry& later = source[at];
    if (has(later.undone(), change) || !makers_of(both.source_lines, made, at).empty()) continue;
    const auto taken_out = Finding<bool>::of([&] {
      const auto is_restored = [&](const FileEdit* edit) {
        return restores(comparison.repo.objects(), later, *edit);
      };
      const bool is_gone = std::ranges::all_of(edits, is_restored) && !moves(comparison, later, edits);
      return is_gone ? std::optional(true) : std::nullopt;
    });
    if (!taken_out.is_clear()) return at;
  }
  return std::nullopt;
}

}  // namespace backhaul::history
