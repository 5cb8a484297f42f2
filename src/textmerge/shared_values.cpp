#include "textmerge/shared_values.hpp"

#include <algorithm>

#include "textmerge/words.hpp"
#include "util/pattern.hpp"

namespace backhaul::textmerge {
namespace {

/// Longer lines are data.
constexpr size_t longest_statement = 300;

Pieces code_words(PieceSpan lines) {
  Pieces words;
  for (const auto line : lines) append(words, split_words(code_of(line)));
  std::sort(words.begin(), words.end());
  return words;
}

/// The variables that a statement may change: `err` in `n, err = read()`, `p` in `free(p)` and `mu` in
/// `mu.Lock()`.
Pieces changed_by(std::string_view line) {
  static const Pattern statement(
      R"(^(?:defer |await )?(?:([\w.>, -]+?) (?:[-+|&:]?=) .*[^,]|[\w.:]+\(&?([\w.>-]+)\);?|([\w.>-]+)(?:\.|->)\w+\(\);?)$)");
  const auto groups = statement.find(code_of(line).substr(0, longest_statement));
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

size_t first_depth(PieceSpan lines) {
  const auto first = std::find_if_not(lines.begin(), lines.end(), is_blank);
  return first == lines.end() ? 0 : depth(*first);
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
    const size_t margin = first_depth(our_lines);
    if (margin == 0 || margin != first_depth(their_lines)) continue;
    auto variable = changed_and_used(our_lines, their_lines, margin);
    if (!variable) variable = changed_and_used(their_lines, our_lines, margin);
    if (variable)
      return "both sides added statements on " + in_quotes(*variable) + ", and their order may matter";
  }
  return std::nullopt;
}

/// The numbers that `from` has more often than `without`, sorted. 0 and 1 are everywhere.
Pieces numbers_beyond(const Pieces& from, const Pieces& without) {
  Pieces numbers;
  std::set_difference(from.begin(), from.end(), without.begin(), without.end(), std::back_inserter(numbers));
  std::erase_if(numbers, [](auto word) { return parse_number(word).value_or(0) <= 1; });
  return numbers;
}

/// Two lines agreed on a number, such as a buffer's size, and each side changed one of them.
Doubt number_split(const Draft& draft, const Region& region) {
  const Pieces base = code_words(region.base.of(draft.target.base));
  const Pieces ours = code_words(region.target.of(draft.target.lines));
  const Pieces theirs = code_words(region.source.of(draft.source.lines));
  const Pieces our_new = numbers_beyond(ours, base);
  const Pieces their_new = numbers_beyond(theirs, base);
  if (our_new.empty() || their_new.empty() || our_new == their_new) return std::nullopt;
  const Pieces our_old = numbers_beyond(base, ours);
  for (const auto number : numbers_beyond(base, theirs)) {
    if (std::binary_search(our_old.begin(), our_old.end(), number))
      return "the two sides replace " + in_quotes(number) + " with different numbers";
  }
  return std::nullopt;
}

}  // namespace

Doubt check_shared_values(const Draft& draft) {
  for (const auto& conflict : draft.conflicts) {
    if (has(conflict.rules, Rule::both_insert)) {
      if (auto doubt = order_matters(draft, conflict.region)) return doubt;
    }
    if (auto doubt = number_split(draft, conflict.region)) return doubt;
  }
  return std::nullopt;
}

}  // namespace backhaul::textmerge
