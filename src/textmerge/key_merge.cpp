#include "textmerge/key_merge.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "syntax/comments.hpp"
#include "syntax/config_file.hpp"
#include "syntax/words.hpp"
#include "textmerge/word_merge.hpp"

namespace backhaul::textmerge {
namespace {

using Text = std::optional<std::string>;

/// How deep entries are followed.
constexpr size_t deepest_entry = 32;

/// The text that both sides can agree on, if at most one changed it or both did the same.
Text agreed_text(const std::string& base, const std::string& target, const std::string& source) {
  if (source == base || source == target) return target;
  return target == base ? Text(source) : std::nullopt;
}

std::string content_of(const ConfigEntry& entry) {
  return entry.first_line + concat(entry.body) + entry.closing_line;
}

/// A line that is cut around its last version, such as `aiohttp>=3.8,<`, `3.12` and nothing.
struct VersionedLine {
  explicit VersionedLine(std::string_view line) {
    const Pieces words = split_words(code_of(line.substr(0, line.find(';'))));
    const auto last = std::find_if(words.rbegin(), words.rend(), is_version);
    if (last == words.rend()) return;
    version = *last;
    before = {line.data(), version.data()};
    after = line.substr(before.size() + version.size());
    for (const auto& part : split(version.substr(version.starts_with('v') ? 1 : 0), '.'))
      numbers.push_back(parse_number(part.substr(0, part.find_first_not_of("0123456789"))).value_or(0));
  }

  /// The signs in front of the version, such as `<=`.
  [[nodiscard]] std::string_view comparison() const {
    return before.substr(before.find_last_not_of("<>=~^! ") + 1);
  }

  std::string_view before;
  std::string_view version;
  std::string_view after;
  std::vector<long> numbers;
};

/// The entries of one side at one level. A key that is repeated is told apart by its count.
struct KeyedEntries {
  KeyedEntries(PieceSpan lines, const Language& language) : all(read_entries(lines, language)) {
    for (auto& entry : all) {
      const size_t count = ++counts[entry.key];
      ids.push_back(entry.key + "\n" + std::to_string(count));
      by_id[ids.back()] = &entry;
    }
  }

  [[nodiscard]] const ConfigEntry* find(const std::string& id) const {
    const auto found = by_id.find(id);
    return found == by_id.end() ? nullptr : found->second;
  }
  [[nodiscard]] size_t count(const std::string& key) const {
    return counts.contains(key) ? counts.at(key) : 0;
  }
  [[nodiscard]] Strings ids_shared_with(const KeyedEntries& other) const {
    Strings shared = ids;
    std::erase_if(shared, [&](const std::string& id) { return other.find(id) == nullptr; });
    return shared;
  }

  std::vector<ConfigEntry> all;
  Strings ids;
  std::map<std::string, size_t> counts;
  std::map<std::string, const ConfigEntry*> by_id;
};

struct MergedEntry {
  std::string id;
  std::string comments;
  std::string content;
};

using MergedEntries = std::list<MergedEntry>;

class KeyMerge {
public:
  KeyMerge(const Language& language, const ReadMergeBase& at_merge_base)
      : language_(language), at_merge_base_(at_merge_base) {}

  Text merge_level(PieceSpan base_lines, PieceSpan target_lines, PieceSpan source_lines) {
    const KeyedEntries base(base_lines, language_);
    const KeyedEntries target(target_lines, language_);
    const KeyedEntries source(source_lines, language_);
    if (!keys_identify_change(base, target, source)) return std::nullopt;
    MergedEntries merged;
    for (const auto& id : target.ids) {
      const ConfigEntry* old = base.find(id);
      const ConfigEntry& ours = *target.find(id);
      const ConfigEntry* theirs = source.find(id);
      if (theirs != nullptr) {
        const Text comments =
            agreed_text(old != nullptr ? old->comments : "", ours.comments, theirs->comments);
        const Text content = merge_entry(old != nullptr ? *old : ConfigEntry{}, ours, *theirs);
        if (!comments || !content) return std::nullopt;
        merged.push_back({id, *comments, *content});
      } else if (old == nullptr) {
        merged.push_back({id, ours.comments, content_of(ours)});
      } else if (content_of(*old) != content_of(ours) || trim(old->comments) != trim(ours.comments)) {
        return std::nullopt;
      }
    }
    if (!add_new_entries(base, target, source, merged)) return std::nullopt;
    return write(merged);
  }

private:
  /// Whether the change is one to keys that the target has just once, or to keys that nobody had.
  static bool keys_identify_change(const KeyedEntries& base, const KeyedEntries& target,
                                   const KeyedEntries& source) {
    if (base.ids_shared_with(source) != source.ids_shared_with(base)) return false;
    const bool adds = source.ids_shared_with(base).size() < source.all.size();
    for (const KeyedEntries* side : {&base, &source}) {
      for (const auto& id : side->ids) {
        const ConfigEntry* old = base.find(id);
        const ConfigEntry* changed = source.find(id);
        const bool kept = old != nullptr && changed != nullptr;
        if (kept && content_of(*old) == content_of(*changed) &&
            trim(old->comments) == trim(changed->comments))
          continue;
        const ConfigEntry& entry = *side->find(id);
        if (std::max({base.count(entry.key), target.count(entry.key), source.count(entry.key)}) > 1)
          return false;
        if (!kept && entry.is_list_item) return false;
        // A key that the change removes while it adds another may have been renamed.
        const bool needed = kept || (old != nullptr && adds);
        if (needed && target.find(id) == nullptr) return false;
      }
    }
    return true;
  }

  /// Puts each new entry after the nearest earlier one that the target has, and after the target's own
  /// entries there, except for those that sort behind it.
  static bool add_new_entries(const KeyedEntries& base, const KeyedEntries& target,
                              const KeyedEntries& source, MergedEntries& merged) {
    std::map<std::string, MergedEntries::iterator> positions;
    std::set<long> numbers_taken;
    for (auto entry = merged.begin(); entry != merged.end(); ++entry) {
      positions[entry->id] = entry;
      if (const auto number = numeric_value(entry->content); number > 1 && base.find(entry->id) == nullptr)
        numbers_taken.insert(*number);
    }
    const Strings shared = target.ids_shared_with(base);
    const bool sorted = shared.size() > 1 && std::is_sorted(shared.begin(), shared.end());
    auto place = merged.begin();
    for (const auto& id : source.ids) {
      if (positions.contains(id)) place = std::next(positions.at(id));
      if (positions.contains(id) || base.find(id) != nullptr) continue;
      const ConfigEntry& entry = *source.find(id);
      if (const auto number = numeric_value(entry.first_line); number && numbers_taken.contains(*number))
        return false;
      if (!target.all.empty() && !fits_beside(entry, target.all.front())) return false;
      // In TOML, a key after a section's heading would belong to that section.
      const auto may_precede = [&](const MergedEntry& other) {
        if (other.content.empty() || source.find(other.id) != nullptr) return false;
        if (other.id.starts_with('[') != id.starts_with('[')) return id.starts_with('[');
        return !sorted || other.id < id;
      };
      while (place != merged.end() && may_precede(*place)) ++place;
      merged.insert(place, {id, entry.comments, content_of(entry)});
    }
    return true;
  }

  /// The whole number that a one-line entry has as its value.
  static std::optional<long> numeric_value(std::string_view line) {
    const std::string_view code = code_of(line);
    return parse_number(trim(code.substr(code.find_last_of(":=") + 1)));
  }

  /// A new entry must be indented as the target's are, and must not bring the file's header a second time.
  static bool fits_beside(const ConfigEntry& entry, const ConfigEntry& first_of_target) {
    return indentation(entry.first_line) == indentation(first_of_target.first_line) &&
           (is_blank(first_of_target.comments) || !entry.comments.starts_with(first_of_target.comments));
  }

  Text merge_entry(const ConfigEntry& base, const ConfigEntry& target, const ConfigEntry& source) {
    if (Text whole = agreed_text(content_of(base), content_of(target), content_of(source))) return whole;
    if (base.first_line.empty()) return std::nullopt;
    Text first_line = agreed_text(base.first_line, target.first_line, source.first_line);
    if (!first_line) first_line = merge_words({base.first_line, target.first_line, source.first_line});
    if (!first_line) first_line = raise_version(base.first_line, target.first_line, source.first_line);
    const Text closing_line = agreed_text(base.closing_line, target.closing_line, source.closing_line);
    Text body = agreed_text(concat(base.body), concat(target.body), concat(source.body));
    if (!body && base.has_entries() && target.has_entries() && source.has_entries() &&
        parents_.size() < deepest_entry) {
      parents_.push_back(base.key);
      body = merge_level(base.body, target.body, source.body);
      parents_.pop_back();
      // A key that is left without entries would mean something else.
      if (body && is_blank(*body)) return std::nullopt;
    }
    if (!first_line || !body || !closing_line) return std::nullopt;
    return *first_line + *body + *closing_line;
  }

  /// The project's own version, or that of a tool that a branch is built with, is no dependency's.
  [[nodiscard]] bool names_dependency(const VersionedLine& line) const {
    const auto lists_dependencies = [](const std::string& key) {
      return contains(lower(key), "dependencies") || key == "require" || key == "with";
    };
    return language_.format == Format::requirements ||
           ends_with_any(trim(line.before), {"@", "==", "<", "<=", ">=", "~="}) ||
           std::any_of(parents_.begin(), parents_.end(), lists_dependencies);
  }

  /// Whether the target had a higher version at the merge base, or nothing is known of that.
  bool may_have_lowered(const VersionedLine& target) {
    if (!merge_base_ && at_merge_base_) {
      merge_base_ = at_merge_base_();
      if (merge_base_) sorted_merge_base_ = split_lines(*merge_base_);
      std::sort(sorted_merge_base_.begin(), sorted_merge_base_.end());
    }
    auto line = std::lower_bound(sorted_merge_base_.begin(), sorted_merge_base_.end(), target.before);
    for (; line != sorted_merge_base_.end() && line->starts_with(target.before); ++line) {
      if (VersionedLine(*line).numbers > target.numbers) return true;
    }
    return !merge_base_;
  }

  Text raise_version(std::string_view base_line, std::string_view target_line, std::string_view source_line) {
    const VersionedLine base(base_line);
    const VersionedLine target(target_line);
    const VersionedLine source(source_line);
    if (target.numbers.empty() || !(target.numbers < base.numbers && base.numbers < source.numbers) ||
        target.numbers.front() != source.numbers.front() || base.before != source.before ||
        base.after != source.after || target.comparison() != base.comparison() || !names_dependency(base)) {
      return std::nullopt;
    }
    if (may_have_lowered(target)) return std::nullopt;
    return std::string(target.before).append(source.version).append(target.after);
  }

  [[nodiscard]] Text write(MergedEntries& entries) const {
    const auto has_comma = [](const MergedEntry& entry) {
      return !entry.content.empty() && code_of(split_lines(entry.content).back()).ends_with(',');
    };
    const bool needs_commas = std::any_of(entries.begin(), entries.end(), has_comma);
    std::string text;
    for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
      const bool is_last = std::next(entry) == entries.end() || std::next(entry)->content.empty();
      if (!is_last && !entry->content.empty()) {
        if (language_.format == Format::json) entry->content.insert(entry->content.size() - 1, ",");
        if (needs_commas && !has_comma(*entry)) return std::nullopt;
      }
      text += entry->comments + entry->content;
    }
    return text;
  }

  const Language& language_;
  const ReadMergeBase& at_merge_base_;
  Text merge_base_;
  Pieces sorted_merge_base_;
  Strings parents_;  ///< The keys that lead to the level being merged.
};

}  // namespace

std::optional<std::string> merge_by_key(const Sides& sides, const Language& language,
                                        const ReadMergeBase& at_merge_base) {
  // The lines of a TOML string can look like keys.
  const auto has_long_string = [](std::string_view line) {
    return contains(line, "\"\"\"") || contains(line, "'''");
  };
  if (sides.base.empty() || std::any_of(sides.source.begin(), sides.source.end(), has_long_string))
    return std::nullopt;
  Text merged = KeyMerge(language, at_merge_base).merge_level(sides.base, sides.target, sides.source);
  // A result without any of the change would pass for the target having it.
  return merged == concat(sides.target) ? std::nullopt : merged;
}

}  // namespace backhaul::textmerge
