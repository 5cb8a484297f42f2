#include "textmerge/duplicates.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "textmerge/config_file.hpp"
#include "textmerge/words.hpp"

namespace backhaul::textmerge {
namespace {

using WordSet = std::set<std::string_view>;

bool is_one_sided(const MergedLine& line) {
  return (line.target == no_line) != (line.source == no_line);
}

/// What a line adds that its block can have only once. Empty if it may repeat.
std::string_view unique_part(const Draft& draft, size_t line) {
  const LineRole& role = draft.roles[line];
  const std::string_view code = code_of(draft.lines[line].text);
  const bool is_case = leading_word(code) == "case";
  if (!role.is_code || !has_words(code) || (role.owner(Owner::next) != no_line && !is_case)) return {};
  if (code.starts_with('#') && !starts_with_any(code, {"#define", "#include"})) return {};
  const std::string_view name = defined_name(code);
  const bool is_definition = role.has_body && name.ends_with('(') && split_words(name).size() > 2;
  const bool is_setting = ends_with_any(name, {"=", ":"}) && !name.starts_with('-') &&
                          (depth(draft.lines[line].text) == 0 || role.ending == Ending::list);
  return is_definition || is_setting || is_case || code.starts_with('#') ? name : code;
}

/// One block gets the same line or definition from each side.
Doubt added_twice(const Draft& draft) {
  // A statement may well be needed in two distant places of a function.
  constexpr size_t nearby = 10;
  std::map<std::tuple<size_t, size_t, size_t, std::string_view>, std::array<size_t, 2>> latest;
  for (size_t line = 0; line < draft.lines.size(); ++line) {
    const auto part = is_one_sided(draft.lines[line]) ? unique_part(draft, line) : "";
    if (part.empty()) continue;
    const LineRole& role = draft.roles[line];
    const size_t side = draft.lines[line].target == no_line ? 1 : 0;
    const size_t block = role.owner(Owner::indentation);
    auto& seen = latest
                     .try_emplace({block, role.owner(Owner::section), role.owner(Owner::enclosure), part},
                                  std::array{no_line, no_line})
                     .first->second;
    seen.at(side) = line;
    const size_t other = seen.at(1 - side);
    if (other == no_line) continue;
    const bool is_statement = part == code_of(draft.lines[line].text) && block != no_line;
    if (!is_statement || line - other <= nearby) return "both sides added " + in_quotes(part);
  }
  return std::nullopt;
}

/// The lines that a side adds to a conflict, without those nested in them.
Pieces outermost_new_lines(const Alignment& side, const Hunks& hunks) {
  Pieces lines;
  for (const auto& edit : side.edits_of(hunks)) {
    if (!edit.from.empty()) continue;
    size_t margin = no_line;
    for (const auto line : edit.to.of(side.lines)) {
      if (!has_words(line) || depth(line) > margin || trim(line).starts_with('@')) continue;
      margin = depth(line);
      lines.push_back(trim(line));
    }
  }
  return lines;
}

/// The names in what a line defines, up to its first version: `numpy` for both `numpy==1.2` and `"numpy>=2"`.
Pieces key_words(std::string_view line) {
  Pieces words = split_words(defined_name(line));
  std::erase_if(words, std::not_fn(has_words));
  const auto is_value = [](auto word) { return is_number(word) || is_version(word); };
  if (words.size() > 1 && !line.starts_with("case "))
    words.erase(std::find_if(words.begin() + 1, words.end(), is_value), words.end());
  return words;
}

/// Two new lines that start alike, such as two checks or two imports of one module, are alternatives.
Doubt rival_insertions(const Pieces& ours, const Pieces& theirs) {
  std::set<Pieces> keys;
  for (const auto line : ours) keys.insert(key_words(line));
  for (const auto line : theirs) {
    if (keys.contains(key_words(line)))
      return "both sides added " + in_quotes(defined_name(line)) + " at one place";
  }
  return std::nullopt;
}

/// The numbers in some lines. That of `0005_add_index` is `0005`.
WordSet numbers_in(PieceSpan lines) {
  WordSet numbers;
  for (const auto line : lines) {
    for (const auto word : split_words(code_of(line))) {
      if (is_number(word) && !is_version(word)) numbers.insert(word.substr(0, word.find('_')));
    }
  }
  return numbers;
}

/// Each side gave the next free number to an entry of its own.
Doubt number_used_twice(const Draft& draft, const Region& region, const Pieces& ours, const Pieces& theirs) {
  constexpr size_t reach = 10;
  const PieceSpan base = draft.target.base;
  const Range nearby{region.base.begin - std::min(reach, region.base.begin),
                     std::min(base.size(), region.base.end + reach)};
  const WordSet taken = numbers_in(nearby.of(base));
  const auto follows_one_taken = [&](std::string_view number) {
    const long value = parse_number(number).value_or(0);
    return value > 1 && std::any_of(taken.begin(), taken.end(),
                                    [&](auto other) { return parse_number(other) == value - 1; });
  };
  const WordSet on_target = numbers_in(region.target.of(draft.target.lines));
  const WordSet in_our_entries = numbers_in(ours);
  const WordSet in_their_entries = numbers_in(theirs);
  for (const auto number : numbers_in(region.source.of(draft.source.lines))) {
    if (taken.contains(number) || !on_target.contains(number)) continue;
    // 0 and 1 are everywhere, as starting values.
    if (number == "0" || (number == "1" && !taken.contains("0"))) continue;
    if ((in_our_entries.contains(number) && in_their_entries.contains(number)) || follows_one_taken(number))
      return "both sides used the number " + in_quotes(number);
  }
  return std::nullopt;
}

/// The words and signs that a side has more often in a conflict than the base has, sorted.
Pieces added_words(PieceSpan before, PieceSpan after) {
  const auto sorted_words = [](PieceSpan lines) {
    Pieces words;
    for (const auto line : lines) append(words, split_words(code_of(line)));
    std::sort(words.begin(), words.end());
    return words;
  };
  const Pieces old_words = sorted_words(before);
  const Pieces new_words = sorted_words(after);
  Pieces added;
  std::set_difference(new_words.begin(), new_words.end(), old_words.begin(), old_words.end(),
                      std::back_inserter(added));
  return added;
}

/// A function that both sides call more often in a conflict than the base does.
std::optional<std::string_view> new_call_on_both_sides(PieceSpan source, const Pieces& ours,
                                                       const Pieces& theirs) {
  for (const auto line : source) {
    const Pieces words = split_words(code_of(line));
    for (size_t i = 0; i + 1 < words.size(); ++i) {
      const bool is_call =
          is_name(words[i]) && words[i + 1] == "(" && !is_one_of(words[i], {"if", "for", "while"});
      if (is_call && has(ours, words[i]) && has(theirs, words[i])) return words[i];
    }
  }
  return std::nullopt;
}

/// All that one side's small edit adds, the other's adds too, as when each has a `+ 1` on another line.
Doubt same_fix_twice(const Draft& draft, const Region& region) {
  constexpr size_t small_edit = 40;
  const PieceSpan base = region.base.of(draft.target.base);
  Pieces fewer = added_words(base, region.target.of(draft.target.lines));
  Pieces more = added_words(base, region.source.of(draft.source.lines));
  if (fewer.size() > more.size()) std::swap(fewer, more);
  if (more.size() > small_edit) return std::nullopt;
  const auto two_forms = [](std::string_view word) {
    return "both sides' edits add " + in_quotes(word) + ", and may be two forms of one fix";
  };
  // Two new functions may well call the same one.
  if (!region.base.empty()) {
    if (const auto call = new_call_on_both_sides(region.source.of(draft.source.lines), fewer, more))
      return two_forms(*call);
  }
  // One word alone is a new value or name, which neighbouring lines often share.
  fewer.erase(std::unique(fewer.begin(), fewer.end()), fewer.end());
  const auto word = std::find_if(fewer.begin(), fewer.end(), has_words);
  // `#include "util.h"` is no form of `#include "file-util.h"`.
  if (has(fewer, "include") || has(fewer, "import")) return std::nullopt;
  if (fewer.size() < 2 || word == fewer.end() ||
      !std::includes(more.begin(), more.end(), fewer.begin(), fewer.end())) {
    return std::nullopt;
  }
  return two_forms(*word);
}

}  // namespace

Doubt check_duplicates(const Draft& draft) {
  for (const auto& conflict : draft.conflicts) {
    if (has(conflict.rules, Rule::same_edit)) continue;
    const Region& region = conflict.region;
    const Pieces ours = outermost_new_lines(draft.target, region.by_target);
    const Pieces theirs = outermost_new_lines(draft.source, region.by_source);
    if (!ours.empty() && !theirs.empty()) {
      if (auto doubt = rival_insertions(ours, theirs)) return doubt;
      if (auto doubt = number_used_twice(draft, region, ours, theirs)) return doubt;
    }
    if (auto doubt = same_fix_twice(draft, region)) return doubt;
  }
  return added_twice(draft);
}

}  // namespace backhaul::textmerge
