#include "history/tip.hpp"

#include "git/line_diff.hpp"

namespace backhaul::history {

std::optional<git::Entry> Tip::file(const FileEdit& edit) const {
  Strings paths{edit.path, edit.name};
  append(paths, names_.paths_of(edit.name));
  for (const auto& path : paths) {
    if (auto entry = objects_.leaf(tree_, path)) return entry;
  }
  return std::nullopt;
}

std::optional<std::string> Tip::text(const FileEdit& edit) const {
  const auto entry = file(edit);
  if (entry && !(entry->is_blob() && objects_.has(entry->id))) return std::nullopt;
  std::string content = objects_.content(entry);
  return git::is_binary(content) ? std::nullopt : std::optional(std::move(content));
}

const Lines* Tip::lines_of(const FileEdit& edit) {
  auto cached = lines_.find(edit.path);
  if (cached == lines_.end()) {
    constexpr size_t most_cached = 200000;
    if (cached_lines_ > most_cached) {
      lines_.clear();
      cached_lines_ = 0;
    }
    cached = lines_.try_emplace(edit.path).first;
    if (const auto content = text(edit)) {
      cached->second = lines_changed(hash_of(edit.name), "", *content);
      cached_lines_ += cached->second->size();
    }
  }
  return cached->second ? &*cached->second : nullptr;
}

bool Tip::has_code_of(const LogEntry& change) {
  size_t removed = 0;
  size_t here = 0;
  bool has_files = !change.edits.empty();
  for (const auto& edit : change.edits) {
    has_files = has_files && file(edit).has_value() == edit.before.has_value();
    for (const auto& line : edit.lines) {
      if (line.is_added()) continue;
      ++removed;
      here += agrees(edit, line) ? 0 : 1;
    }
  }
  return removed == 0 ? has_files : here * 2 > removed;
}

bool Tip::keeps_any_removed(const FileEdit& edit) {
  const Lines* lines = lines_of(edit);
  for (const auto& line : edit.lines) {
    if (lines == nullptr || line.is_added()) continue;
    for (const auto& there : with_key(*lines, opposite(line.key))) {
      if (there.above == opposite(line.above) && there.below == opposite(line.below)) return true;
    }
  }
  return false;
}

bool Tip::agrees(const FileEdit& edit, const Line& line) {
  const Lines* lines = lines_of(edit);
  if (lines == nullptr) return false;
  if (!line.is_added()) return with_key(*lines, opposite(line.key)).empty();
  const auto same_text = with_key(*lines, line.key);
  return std::any_of(same_text.begin(), same_text.end(), [&](const Line& there) {
    const bool above = there.above == line.above;
    const bool below = there.below == line.below;
    return line.weight == Weight::trivial ? above && below : above || below;
  });
}

}  // namespace backhaul::history
