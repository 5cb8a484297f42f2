#include "textmerge/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "syntax/words.hpp"
#include "textmerge/word_merge.hpp"
#include "util/interrupt.hpp"

namespace backhaul::textmerge {
namespace {

Doubt unbalanced_brackets(const Draft& draft) {
  const long expected = open_brackets(concat(draft.target.lines)) +
                        open_brackets(concat(draft.source.lines)) - open_brackets(concat(draft.source.base));
  const long found = open_brackets(text_of(draft.lines));
  // Where both sides made the same edit, it counts once.
  if (found == expected || (found == open_brackets(concat(draft.target.lines)) &&
                            found == open_brackets(concat(draft.source.lines)))) {
    return std::nullopt;
  }
  return "the result would have a bracket that is never opened or never closed";
}

/// A line that the target removed or never had must not return as one of the change's new lines.
Doubt returning_line(const Draft& draft) {
  struct Counts {
    long base = 0;
    long target = 0;
    long source = 0;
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
  for (const auto& line : draft.lines) {
    if (!is_new(line)) continue;
    const Counts& n = counts[trim(line.text)];
    if (n.target == 0 && n.base >= n.source && n.source > 0) {
      return "the change moves the line " + in_quotes(line.text) + ", which the target does not have";
    }
    // A copy of a line that the target does without is likely to need the same treatment.
    if (n.target == 0 && n.base > 0 && trim(line.text).size() >= distinctive_length) {
      return "the change adds another copy of the line " + in_quotes(line.text) +
             ", which the target has removed or writes differently";
    }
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
  if (one_each && is_insertion(both.ours[0]) && both.theirs[0].to.empty())
    return "the change removes code next to " + both.place +
           ", and the lines that only the target has there may have to go with it";
  return std::nullopt;
}

/// In a passage that the change rewrites, a word of the target's may have lost its meaning.
Doubt rewritten_passage(const ConflictEdits& both) {
  constexpr size_t passage = 3;
  if (has(both.rules, Rule::words) && both.replaced_lines >= passage)
    return "the change rewrites several lines at " + both.place +
           ", and the target has its own edits in those lines";
  return std::nullopt;
}

/// If the target writes the lines on both sides of an insertion differently, the new lines probably need its
/// form too.
Doubt inserts_between_edits(const ConflictEdits& both) {
  std::unordered_set<size_t> edited;
  for (const auto& edit : both.ours) {
    if (edit.from.size() == 1 && edit.to.size() == 1) edited.insert(edit.from.begin);
  }
  for (const auto& edit : both.theirs) {
    if (is_insertion(edit) && edited.contains(edit.from.begin - 1) && edited.contains(edit.from.begin))
      return "the lines above and below the new ones, at " + both.place +
             ", are written differently on the source, so the new ones may need the same edit";
  }
  return std::nullopt;
}

/// New lines among other code need adapting more often the further the branches are apart.
Doubt far_apart(const ConflictEdits& both, const Draft& draft, bool other_conflicts) {
  constexpr size_t large_block = 30;
  const bool reworded =
      std::any_of(both.ours.begin(), both.ours.end(), [](const Hunk& edit) { return !edit.to.empty(); });
  const bool drifted = draft.target.hunks.size() > draft.conflicts.size();
  if (other_conflicts && drifted && reworded && both.new_lines > 0) {
    return "the code around " + both.place +
           " differs from the source's and other files conflict too, so the new lines may need adapting";
  }
  if ((other_conflicts || draft.conflicts.size() > 1) && both.missing_lines >= large_block) {
    return fmt::format(
        "the change was written next to {} lines of code that the target does not have (they would be at "
        "{}), and it conflicts elsewhere too, so it may depend on that code",
        both.missing_lines, both.place);
  }
  return std::nullopt;
}

}  // namespace

Doubt find_doubt(const Draft& draft, bool other_conflicts) {
  for (const auto& conflict : draft.conflicts) {
    const ConflictEdits both(draft, conflict);
    if (auto doubt = uncertain_place(both, draft)) return doubt;
    if (auto doubt = rewritten_passage(both)) return doubt;
    if (auto doubt = inserts_between_edits(both)) return doubt;
    if (auto doubt = far_apart(both, draft, other_conflicts)) return doubt;
  }
  for (const auto check : {check_rival_edits, check_placement, unbalanced_brackets, returning_line}) {
    throw_if_interrupted();
    if (auto doubt = check(draft)) return doubt;
  }
  return std::nullopt;
}

}  // namespace backhaul::textmerge
