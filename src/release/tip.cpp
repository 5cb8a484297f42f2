#include "release/tip.hpp"

#include "git/line_diff.hpp"

namespace backhaul::release {

std::optional<git::Entry> Tip::file(const FileEdit& edit) const {
  Strings paths{edit.path, edit.name};
  const auto renamed = divergence_.paths_by_name.find(edit.name);
  if (renamed != divergence_.paths_by_name.end()) append(paths, renamed->second);
  for (const auto& path : paths) {
    if (auto entry = objects_.leaf(tree_, path)) return entry;
  }
  return std::nullopt;
}

const Lines* Tip::lines_of(const FileEdit& edit) {
  const auto [cached, is_first] = lines_.try_emplace(edit.path);
  if (is_first) {
    const auto entry = file(edit);
    if (!entry || (entry->is_blob() && objects_.has(entry->id))) {
      const std::string text = objects_.content(entry);
      if (!git::is_binary(text)) cached->second = lines_changed(hash_of(edit.name), "", text);
    }
  }
  return cached->second ? &*cached->second : nullptr;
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
  const auto same_text = with_key(*lines, line.key | 1U);
  if (!line.is_added()) return same_text.empty();
  return std::any_of(same_text.begin(), same_text.end(), [&](const Line& there) {
    const bool above = there.above == line.above;
    const bool below = there.below == line.below;
    return line.weight == Weight::trivial ? above && below : above || below;
  });
}

}  // namespace backhaul::release
