#include "history/taken_out.hpp"

#include "git/line_diff.hpp"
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

/// Whether an edit would apply cleanly to another version of its file.
bool applies_to(const git::Objects& objects, const FileEdit& edit, const std::optional<git::Entry>& version) {
  if (version == edit.before) return true;
  const Remainder rest = remainder_of(hash_of(edit.name), objects.content(edit.before),
                                      objects.content(version), objects.content(edit.after));
  return !rest.conflicts && !rest.clean.empty();
}

/// Whether each place where `undoing` removes lines that `edit` added gets shorter by just those, or has them
/// as comments. A rewrite puts others there, and a deletion takes more.
bool only_drops(const git::Objects& objects, const FileEdit& undoing, const FileEdit& edit) {
  const std::string before = objects.content(undoing.before);
  const std::string after = objects.content(undoing.after);
  const auto old_lines = split_lines(before);
  const auto new_lines = split_lines(after);
  const Hash file = hash_of(edit.name);
  const Weight least = edit.least_telling();
  for (const auto& [removed, added] : git::diff_lines(before, after)) {
    bool is_its_place = false;
    long other_lines = 0;
    for (long at = removed.start; at < removed.end; ++at) {
      const auto own = with_key(edit.lines, key_of_added(file, old_lines[at]));
      is_its_place = is_its_place || (!own.empty() && own[0].weight >= least);
      if (own.empty() && !trim(old_lines[at]).empty()) ++other_lines;
    }
    for (long at = added.start; at < added.end; ++at) {
      if (!trim(new_lines[at]).empty() && commented_out_in(new_lines[at], file, edit.lines) == nullptr)
        --other_lines;
    }
    if (is_its_place && other_lines != 0) return false;
  }
  return true;
}

/// Whether a later change takes all lines of an edit back, although it may edit others beside them.
bool takes_back(const git::Objects& objects, const LogEntry& later, const FileEdit& edit) {
  const FileEdit* undoing = later.edit_of(edit.name);
  const auto is_undone = [&](const Line& line) {
    return !with_key(undoing->lines, opposite(line.key)).empty();
  };
  if (undoing == nullptr || !std::ranges::all_of(edit.lines, is_undone)) return false;
  return !std::ranges::all_of(edit.lines, &Line::is_added) || only_drops(objects, *undoing, edit);
}

/// Whether a later change adds most of the new lines again, to whichever file.
bool moves(const Comparison& comparison, const LogEntry& later, const Edits& edits) {
  std::vector<git::FileChange> files;
  for (const FileEdit* edit : edits) files.push_back({edit->path, edit->before, edit->after});
  std::set<Hash> added = line_keys(comparison, files, Weight::ordinary);
  std::erase_if(added, [](Hash key) { return !Line{key}.is_added(); });
  const std::set<Hash> theirs = line_keys(comparison, git::Oids{later.id()}, Weight::ordinary);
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
    const Weight least = edit->least_telling();
    for (const auto& line : edit->lines) {
      if (line.weight < least) continue;
      made.insert(line.key);
      undone.insert(opposite(line.key));
    }
  }
  const std::vector<size_t> undoers = makers_of(both.source_lines, undone, change);
  if (undoers.empty() || !makers_of(both.source_lines, made, undoers.back()).empty()) return std::nullopt;

  const git::Objects& objects = comparison.repo.objects();
  const auto found = Finding<size_t>::of([&]() -> std::optional<size_t> {
    // It may also go in steps, of which the last changes none of its lines.
    const bool is_gone_now = std::ranges::all_of(
        edits, [&](const FileEdit* edit) { return applies_to(objects, *edit, both.source_tip.file(*edit)); });
    std::map<const FileEdit*, std::optional<git::Entry>> versions;
    for (size_t at = change; at < source.size() && (is_gone_now || at <= undoers.back()); ++at) {
      const LogEntry& later = source[at];
      bool edits_one = false;
      for (const FileEdit* edit : edits) {
        const FileEdit* theirs = later.edit_of(edit->name);
        if (theirs != nullptr) versions[edit] = theirs->after;
        edits_one = edits_one || theirs != nullptr;
      }
      if (!edits_one || at < undoers[0] || !(is_gone_now || has(undoers, at))) continue;
      const auto is_gone = [&](const FileEdit* edit) {
        return applies_to(objects, *edit, versions[edit]) || takes_back(objects, later, *edit);
      };
      if (!std::ranges::all_of(edits, is_gone)) continue;
      if (has(later.undone(), change) || moves(comparison, later, edits)) break;
      return at;
    }
    return std::nullopt;
  });
  if (found.is_not_checked()) return undoers[0];
  return found.is_found() ? std::optional(found.value()) : std::nullopt;
}

}  // namespace backhaul::history
