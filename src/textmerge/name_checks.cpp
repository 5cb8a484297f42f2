#include "textmerge/name_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "textmerge/regions.hpp"
#include "textmerge/words.hpp"

namespace backhaul::textmerge {
namespace {

using NameSet = std::unordered_set<std::string_view>;

constexpr size_t longest_name = 100;
constexpr size_t most_names_asked = 40;

bool is_distinctive(std::string_view word) {
  return word.size() > 1 && word.size() <= longest_name && is_name(word);
}

/// `two_words` or `twoWords`, which prose does not have.
bool is_compound(std::string_view name) {
  const auto joint = [](char a, char b) {
    return (a >= 'a' && a <= 'z' && b >= 'A' && b <= 'Z') || (a == '_' && b != '_');
  };
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return std::adjacent_find(name.begin(), name.end(), joint) != name.end();
}

void add_names(NameSet& names, PieceSpan lines) {
  for (const auto line : lines) {
    for (const auto word : split_words(line)) {
      if (is_distinctive(word)) names.insert(word);
    }
  }
}

NameSet names_in(PieceSpan lines) {
  NameSet names;
  add_names(names, lines);
  return names;
}

/// Those of `asked` that occur in `lines`. A large file has far more names than a change asks about.
NameSet names_among(const NameSet& asked, PieceSpan lines) {
  NameSet found;
  for (const auto line : lines) {
    for (const auto word : split_words(line)) {
      if (asked.contains(word)) found.insert(word);
    }
  }
  return found;
}

/// The names that an edit brings to its place, in order. Each points into its line.
Pieces new_names(const Alignment& side, const Hunk& edit) {
  NameSet seen = names_in(edit.from.of(side.base));
  Pieces names;
  for (const auto line : edit.to.of(side.lines)) {
    for (const auto word : split_words(line)) {
      if (is_distinctive(word) && seen.insert(word).second) names.push_back(word);
    }
  }
  return names;
}

/// Every line ends in a line feed, so a name always has a character after it.
bool is_called(std::string_view name) {
  return *(name.data() + name.size()) == '(';
}

/// The target words the lines of a conflict differently, and the source's new lines repeat what it avoids.
std::optional<std::string_view> avoided_name(const Region& conflict, const Alignment& target,
                                             const Alignment& source) {
  const NameSet kept = names_in(conflict.target.of(target.lines));
  NameSet reworded;
  for (const auto& edit : target.edits_of(conflict.by_target)) {
    if (!all_blank(edit.to.of(target.lines))) add_names(reworded, edit.from.of(target.base));
  }
  for (const auto& edit : conflict.by_source) {
    for (const auto name : new_names(source, edit)) {
      if (reworded.contains(name) && !kept.contains(name)) return name;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> check_names(const Alignment& target, const Alignment& source,
                                       std::string_view merged, const Evidence& evidence) {
  NameSet changed;
  for (const auto& hunk : source.hunks) {
    add_names(changed, hunk.from.of(source.base));
    add_names(changed, hunk.to.of(source.lines));
  }
  const NameSet in_base = names_among(changed, target.base);
  const NameSet in_target = names_among(changed, target.lines);
  const NameSet in_result = names_among(changed, split_lines(merged));
  const auto is_foreign = [&](std::string_view name) {
    return in_result.contains(name) && !in_target.contains(name);
  };
  Strings suspects;
  for (const auto& region : group(target.hunks, source.hunks, Contact::touch)) {
    if (const auto name = region.conflicting() ? avoided_name(region, target, source) : std::nullopt) {
      return fmt::format("the new lines use `{}`, which the target words differently there", *name);
    }
    for (const auto& edit : region.by_source) {
      for (const auto name : new_names(source, edit)) {
        if (!is_foreign(name)) continue;
        const bool was_here = in_base.contains(name);
        if (was_here && is_compound(name))
          return fmt::format("the result uses `{}`, which the target's file lacks", name);
        if (region.conflicting() && (was_here || is_compound(name) || is_called(name)) &&
            suspects.size() < most_names_asked) {
          add_once(suspects, std::string(name));
        }
      }
    }
  }
  const NameSet in_source = names_among(changed, source.lines);
  for (const auto& hunk : source.hunks) {
    for (const auto line : hunk.from.of(source.base)) {
      for (const auto word : split_words(line)) {
        if (is_distinctive(word) && is_compound(word) && !in_source.contains(word) &&
            in_result.contains(word)) {
          return fmt::format("the change removes `{}`, which the target uses in more places", word);
        }
      }
    }
  }
  const Strings missing =
      suspects.empty() || !evidence.missing_names ? Strings{} : evidence.missing_names(suspects);
  if (!missing.empty()) return fmt::format("the result uses `{}`, which the target lacks", missing.front());
  return std::nullopt;
}

}  // namespace backhaul::textmerge
