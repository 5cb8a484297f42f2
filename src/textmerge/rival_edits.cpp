#include <algorithm>
#include <functional>
#include <set>

#include "syntax/comments.hpp"
#include "textmerge/doubts.hpp"
#include "util/pattern.hpp"

namespace backhaul::textmerge {
namespace {

/// The words and signs of some lines, without their comments, sorted. `0005_add_index` counts as its number.
Pieces code_words(PieceSpan lines) {
  Pieces words;
  for (const auto line : lines) {
    for (const auto word : split_words(code_of(line)))
      words.push_back(is_number(word) ? word.substr(0, word.find('_')) : word);
  }
  std::sort(words.begin(), words.end());
  return words;
}

/// The words that `some` has more often than `others`.
Pieces beyond(const Pieces& some, const Pieces& others) {
  Pieces words;
  std::set_difference(some.begin(), some.end(), others.begin(), others.end(), std::back_inserter(words));
  return words;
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
      return "the change and the target each add their own " + in_quotes(defined_name(line)) +
             " at the same place";
  }
  return std::nullopt;
}

/// The variables that a statement may change: `err` in `n, err = read()`, `p` in `free(p)` and `mu` in
/// `mu.Lock()`.
Pieces changed_by(std::string_view line) {
  static const Pattern statement(
      R"(^(?:defer |await )?(?:([\w.>, -]+?) (?:[-+|&:]?=) .*[^,]|[\w.:]+\(&?([\w.>-]+)\);?|([\w.>-]+)(?:\.|->)\w+\(\);?)$)");
  const auto groups = statement.find(code_of(line).substr(0, longest_line));
  Pieces variables;
  for (size_t i = 1; groups && i < groups->size(); ++i) {
    const Pieces words = split_words((*groups)[i]);
    for (size_t at = 0; at < words.size(); ++at) {
      const bool is_last_part = at + 1 == words.size() || words[at + 1] == ",";
      if (is_last_part && is_name(words[at]) && !is_one_of(words[at], {"_", "self", "this"}))
        variables.push_back(words[at]);
    }
  }
  return variables;
}

/// The inserted lines that run in the block at `margin`: those before the first that starts something new.
PieceSpan within_block(PieceSpan lines, size_t margin) {
  const auto end = std::find_if(lines.begin(), lines.end(),
                                [&](auto line) { return !is_blank(line) && depth(line) < margin; });
  return lines.first(static_cast<size_t>(end - lines.begin()));
}

/// Only a statement of the block itself counts, since a new function or test has variables of its own.
std::optional<std::string_view> changed_and_used(PieceSpan changing, PieceSpan other, size_t margin) {
  const Pieces used = code_words(within_block(other, margin));
  for (const auto line : within_block(changing, margin)) {
    if (depth(line) != margin) continue;
    for (const auto variable : changed_by(line)) {
      if (std::binary_search(used.begin(), used.end(), variable)) return variable;
    }
  }
  return std::nullopt;
}

/// Nothing says which of two insertions at one place runs first.
Doubt order_matters(const Draft& draft, const Region& region) {
  const Hunks by_source = draft.source.edits_of(region.by_source);
  for (const auto& ours : draft.target.edits_of(region.by_target)) {
    const auto theirs = std::partition_point(by_source.begin(), by_source.end(), [&](const Hunk& edit) {
      return edit.from.begin < ours.from.begin;
    });
    if (!ours.from.empty() || theirs == by_source.end() || theirs->from.end != ours.from.begin) continue;
    const PieceSpan our_lines = ours.to.of(draft.target.lines);
    const PieceSpan their_lines = theirs->to.of(draft.source.lines);
    const size_t margin = depth(first_nonblank(our_lines));
    if (margin == 0 || margin != depth(first_nonblank(their_lines))) continue;
    auto variable = changed_and_used(our_lines, their_lines, margin);
    if (!variable) variable = changed_and_used(their_lines, our_lines, margin);
    if (variable)
      return "the change and the target both add statements that use " + in_quotes(*variable) +
             ", and their order may matter";
  }
  return std::nullopt;
}

/// A number that both lists have. 0 and 1 are everywhere, and one release often moves several versions.
std::optional<std::string_view> shared_number(const Pieces& ours, const Pieces& theirs) {
  for (const auto word : ours) {
    if (is_number(word) && !is_version(word) && !is_one_of(word, {"0", "1"}) &&
        std::binary_search(theirs.begin(), theirs.end(), word))
      return word;
  }
  return std::nullopt;
}

/// Whether some line calls a function of this name.
bool calls(PieceSpan lines, std::string_view name) {
  return is_name(name) && !is_one_of(name, {"if", "for", "while"}) &&
         std::ranges::any_of(lines, [&](auto line) { return contains(line, std::string(name) + "("); });
}

/// Small edits that bring the same number, call or words, or that replace one number in two ways.
Doubt shared_words(const Draft& draft, const Region& region) {
  constexpr size_t small_edit = 40;
  const Pieces base = code_words(region.base.of(draft.target.base));
  const Pieces ours = code_words(region.target.of(draft.target.lines));
  const Pieces theirs = code_words(region.source.of(draft.source.lines));
  Pieces fewer = beyond(ours, base);
  Pieces more = beyond(theirs, base);
  if (fewer.size() > more.size()) std::swap(fewer, more);
  if (fewer.empty() || more.size() > small_edit) return std::nullopt;
  if (const auto number = shared_number(beyond(base, ours), beyond(base, theirs)); number && fewer != more)
    return "the change and the target replace " + in_quotes(*number) + " in different ways";
  if (const auto number = shared_number(fewer, more); number && region.base.empty())
    return "the change and the target each give the number " + in_quotes(*number) + " to something new";
  // One word alone is a new value or name, which neighbouring lines often share. And `#include "util.h"` is
  // no form of `#include "file-util.h"`.
  fewer.erase(std::unique(fewer.begin(), fewer.end()), fewer.end());
  const bool is_contained =
      fewer.size() > 1 && beyond(fewer, more).empty() && !has(fewer, "include") && !has(fewer, "import");
  for (const auto word : fewer) {
    // Two new functions may well call the same one.
    const bool both_call =
        !region.base.empty() && has(more, word) && calls(region.source.of(draft.source.lines), word);
    if (both_call || (is_contained && has_words(word)))
      return "the change and the target both add " + in_quotes(word) +
             " here, so the target may have its own version of this fix";
  }
  return std::nullopt;
}

}  // namespace

Doubt check_rival_edits(const Draft& draft) {
  for (const auto& [region, rules, result] : draft.conflicts) {
    if (has(rules, Rule::same_edit)) continue;
    const Pieces ours = outermost_new_lines(draft.target, region.by_target);
    const Pieces theirs = outermost_new_lines(draft.source, region.by_source);
    if (auto doubt = rival_insertions(ours, theirs)) return doubt;
    // Each side may have given the next free number to an entry of its own.
    if (const auto number = shared_number(code_words(ours), code_words(theirs)))
      return "the change and the target each give the number " + in_quotes(*number) + " to something new";
    if (auto doubt = shared_words(draft, region)) return doubt;
    if (auto doubt = order_matters(draft, region)) return doubt;
  }
  return std::nullopt;
}

}  // namespace backhaul::textmerge
