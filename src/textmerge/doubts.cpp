#include "textmerge/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "textmerge/word_merge.hpp"
#include "textmerge/words.hpp"

namespace backhaul::textmerge {
namespace {

using Doubt = std::optional<std::string>;

std::string in_quotes(std::string_view line) {
  return fmt::format("`{}`", truncate(trim(line), 60));
}

/// A line that only one side has must stay in the block that it was written for.
Doubt misplaced_line(const Draft& draft) {
  Pieces merged;
  for (const auto& line : draft.lines) merged.emplace_back(line.text);
  const auto now = enclosing_lines(merged);
  const auto in_target = enclosing_lines(draft.target.lines);
  const auto in_source = enclosing_lines(draft.source.lines);
  for (size_t i = 0; i < merged.size(); ++i) {
    const MergedLine& line = draft.lines[i];
    if (!line.conflicting || line.placed || (line.target == no_line) == (line.source == no_line)) continue;
    const auto own = line.target == no_line ? &MergedLine::source : &MergedLine::target;
    const size_t wanted = (line.target == no_line ? in_source : in_target)[line.*own];
    const bool stays =
        now[i] == no_line ? wanted == no_line : wanted != no_line && draft.lines[now[i]].*own == wanted;
    if (!stays) return in_quotes(line.text) + " would end up in another block";
  }
  return std::nullopt;
}

long open_brackets(std::string_view text) {
  const auto count = [&](std::string_view signs) {
    return std::count_if(text.begin(), text.end(),
                         [&](char c) { return signs.find(c) != std::string_view::npos; });
  };
  return count("([{") - count(")]}");
}

Doubt unbalanced_brackets(const Draft& draft) {
  const long expected = open_brackets(concat(draft.target.lines)) +
                        open_brackets(concat(draft.source.lines)) - open_brackets(concat(draft.source.base));
  const long found = open_brackets(text_of(draft.lines));
  // Where both sides made the same edit, it counts once.
  if (found == expected || (found == open_brackets(concat(draft.target.lines)) &&
                            found == open_brackets(concat(draft.source.lines)))) {
    return std::nullopt;
  }
  return "the result's brackets would not balance";
}

/// Lines that the merge has more often than either side meant.
Doubt surplus_line(const Draft& draft) {
  struct Counts {
    long base = 0;
    long target = 0;
    long source = 0;
    long merged = 0;
  };
  std::unordered_map<std::string_view, Counts> counts;
  const auto is_new = [](const MergedLine& line) {
    return line.source != no_line && line.target == no_line && has_words(line.text);
  };
  for (const auto& line : draft.lines) {
    if (is_new(line)) counts.try_emplace(trim(line.text));
  }
  const auto count = [&](std::string_view line, long Counts::*tally) {
    if (const auto found = counts.find(trim(line)); found != counts.end()) ++(found->second.*tally);
  };
  for (const auto line : draft.source.base) count(line, &Counts::base);
  for (const auto line : draft.target.lines) count(line, &Counts::target);
  for (const auto line : draft.source.lines) count(line, &Counts::source);
  for (const auto& line : draft.lines) count(line.text, &Counts::merged);
  for (const auto& line : draft.lines) {
    if (!is_new(line)) continue;
    const Counts& n = counts[trim(line.text)];
    if (n.base == 0 && n.target == 1 && n.source == 1 && n.merged == 2 && line.conflicting &&
        depth(line.text) == 0) {
      return "both sides added " + in_quotes(line.text);
    }
    if (n.target == 0 && n.base >= n.source && n.source > 0) {
      return "the change moves " + in_quotes(line.text) + ", which the target lacks";
    }
    // A copy of a line that the target does without is likely to need the same treatment.
    if (n.target == 0 && n.base > 0 && trim(line.text).size() >= distinctive_length) {
      return "the change repeats " + in_quotes(line.text) + ", which the target does without";
    }
  }
  return std::nullopt;
}

/// What a line defines: its text up to the first `=`, `(` or `:`, if it has one.
std::string_view defined_key(std::string_view line) {
  const size_t end = line.find_first_of("=(:");
  return end == std::string_view::npos || !has_words(line.substr(0, end)) ? trim(line)
                                                                          : trim(line.substr(0, end + 1));
}

/// Two insertions at one place that say the same thing in two ways are rivals, not additions.
Doubt rival_insertions(const Hunk& ours, const Hunk& theirs, const Draft& draft) {
  const auto outermost = [](PieceSpan lines) {
    size_t margin = no_line;
    for (const auto line : lines) {
      if (has_words(line)) margin = std::min(margin, depth(line));
    }
    Pieces found;
    std::copy_if(lines.begin(), lines.end(), std::back_inserter(found),
                 [&](auto line) { return has_words(line) && depth(line) == margin; });
    return found;
  };
  std::unordered_set<std::string_view> keys;
  for (const auto line : outermost(ours.to.of(draft.target.lines))) keys.insert(defined_key(line));
  for (const auto line : outermost(theirs.to.of(draft.source.lines))) {
    if (keys.contains(defined_key(line)))
      return "both sides added " + in_quotes(defined_key(line)) + " at one place";
  }
  return std::nullopt;
}

bool is_insertion(const Hunk& edit) {
  return edit.from.empty();
}

/// One conflict, as the edits that say something: those to white space alone are left out.
struct ConflictEdits {
  ConflictEdits(const Draft& draft, const Draft::Conflict& conflict)
      : rules(conflict.rules),
        ours(draft.target.edits_of(conflict.region.by_target)),
        theirs(draft.source.edits_of(conflict.region.by_source)),
        place(fmt::format("line {} of the target's file", conflict.region.target.begin + 1)) {
    const auto drop_spacing = [](Hunks& edits, const Alignment& side) {
      std::erase_if(edits, [&](const Hunk& edit) {
        return same_words(concat(edit.from.of(side.base)), concat(edit.to.of(side.lines)));
      });
    };
    drop_spacing(ours, draft.target);
    drop_spacing(theirs, draft.source);
    for (const auto& edit : theirs) new_lines += is_insertion(edit) ? edit.to.size() : 0;
    for (const auto& edit : theirs) replaced_lines += edit.from.size();
    for (const auto& edit : ours) missing_lines += edit.to.empty() ? edit.from.size() : 0;
  }

  const std::vector<Rule>& rules;
  Hunks ours;
  Hunks theirs;
  std::string place;
  size_t new_lines = 0;
  size_t replaced_lines = 0;
  size_t missing_lines = 0;
};

/// The target has other lines for those that the source inserts at, and not line for line.
bool inserts_at_rewrite(const ConflictEdits& both, const Draft& draft) {
  const auto filled = [](PieceSpan lines) {
    return lines.size() - std::count_if(lines.begin(), lines.end(), is_blank);
  };
  for (const auto& edit : both.ours) {
    const size_t before = filled(edit.from.of(draft.target.base));
    const size_t after = filled(edit.to.of(draft.target.lines));
    if (before == 0 || after == 0 || before + after == 2) continue;
    const auto next = std::partition_point(both.theirs.begin(), both.theirs.end(), [&](const Hunk& other) {
      return other.from.end < edit.from.begin;
    });
    for (auto other = next; other != both.theirs.end() && other->from.begin <= edit.from.end; ++other) {
      if (is_insertion(*other)) return true;
    }
  }
  return false;
}

/// New lines have a certain place only where the conflict is plain.
Doubt uncertain_place(const ConflictEdits& both, const Draft& draft) {
  const bool one_each = both.ours.size() == 1 && both.theirs.size() == 1;
  const bool several_edits = both.ours.size() + both.theirs.size() > 2;
  const bool unanchored = has(both.rules, Rule::both_insert) || has(both.rules, Rule::missing_context);
  const bool block_among_edits = both.new_lines >= 3 && both.ours.size() > 1;
  if ((several_edits && unanchored) || block_among_edits || inserts_at_rewrite(both, draft)) {
    return "the new lines at " + both.place + " could go in several places";
  }
  if (!one_each || !is_insertion(both.ours[0])) return std::nullopt;
  if (both.theirs[0].to.empty())
    return "the lines at " + both.place + " may belong to what the change removes";
  return has(both.rules, Rule::both_insert) ? rival_insertions(both.ours[0], both.theirs[0], draft)
                                            : std::nullopt;
}

/// In a passage that the change rewrites, a word of the target's may have lost its meaning.
Doubt rewritten_passage(const ConflictEdits& both) {
  constexpr size_t passage = 3;
  if (has(both.rules, Rule::words) && both.replaced_lines >= passage)
    return "the change rewrites the passage at " + both.place + ", which the target words differently";
  return std::nullopt;
}

/// New lines among other code need adapting more often the further the branches are apart.
Doubt far_apart(const ConflictEdits& both, const Draft& draft, bool other_conflicts) {
  constexpr size_t large_block = 30;
  const bool reworded =
      std::any_of(both.ours.begin(), both.ours.end(), [](const Hunk& edit) { return !edit.to.empty(); });
  const bool drifted = draft.target.hunks.size() > draft.conflicts.size();
  if (other_conflicts && drifted && reworded && both.new_lines > 0) {
    return "the new lines at " + both.place +
           " may need adapting, as the change conflicts in other files too";
  }
  if ((other_conflicts || draft.conflicts.size() > 1) && both.missing_lines >= large_block) {
    return "the target lacks a large block at " + both.place + ", and the change has other conflicts too";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_doubt(const Draft& draft, bool other_conflicts) {
  for (const auto& conflict : draft.conflicts) {
    const ConflictEdits both(draft, conflict);
    if (auto doubt = uncertain_place(both, draft)) return doubt;
    if (auto doubt = rewritten_passage(both)) return doubt;
    if (auto doubt = far_apart(both, draft, other_conflicts)) return doubt;
  }
  for (const auto check : {misplaced_line, unbalanced_brackets, surplus_line}) {
    if (auto doubt = check(draft)) return doubt;
  }
  return std::nullopt;
}

}  // namespace backhaul::textmerge
