#include "textmerge/combine.hpp"

#include <algorithm>

#include "syntax/words.hpp"
#include "textmerge/word_merge.hpp"

namespace backhaul::textmerge {
namespace {

/// How far to look for the line that a new one is indented by.
constexpr size_t indentation_reach = 200;

bool only_inserts(const Hunks& edits) {
  return std::all_of(edits.begin(), edits.end(), [](const Hunk& edit) { return edit.from.empty(); });
}

bool only_removes(const Hunks& edits) {
  return std::all_of(edits.begin(), edits.end(), [](const Hunk& edit) { return edit.to.empty(); });
}

std::string_view first_word(std::string_view line) {
  line = trim(line);
  return line.substr(0, line.find_first_of(" \t("));
}

bool starts_with_lines(PieceSpan whole, PieceSpan part) {
  return part.size() <= whole.size() && std::equal(part.begin(), part.end(), whole.begin());
}

class EditCombiner {
public:
  EditCombiner(const Region& region, const Alignment& target, const Alignment& source,
               const IsInherited& inherited)
      : region_(region), base_(target.base), target_(target), source_(source), inherited_(inherited) {}

  std::optional<Combined> by_lines() {
    size_t done = region_.base.begin;
    for (const auto& edits :
         group(target_.edits_of(region_.by_target), source_.edits_of(region_.by_source), Contact::overlap)) {
      keep({done, edits.base.begin});
      if (!combine_group(edits)) return std::nullopt;
      done = edits.base.end;
    }
    keep({done, region_.base.end});
    return std::move(combined_);
  }

  /// For a passage that one side wrapped differently, so that its lines cannot be paired.
  std::optional<Combined> by_words() {
    if (!(target_respaces_ || only_respaces(source_, region_.source)) || !reword(region_))
      return std::nullopt;
    return std::move(combined_);
  }

private:
  /// Whether `range` of a side differs from the region's base in nothing but white space.
  [[nodiscard]] bool only_respaces(const Alignment& side, Range range) const {
    return same_words(concat(region_.base.of(base_)), concat(range.of(side.lines)));
  }

  bool combine_group(const Region& edits) {
    if (edits.by_source.empty()) return take_alone(target_, edits.by_target.front());
    if (edits.by_target.empty()) return take_alone(source_, edits.by_source.front());
    if (target_.text_of(edits.base, edits.by_target) == source_.text_of(edits.base, edits.by_source)) {
      return take_once(edits);
    }
    if (edits.base.empty()) return insert_both(edits.by_target.front(), edits.by_source.front());
    if (only_removes(edits.by_source)) return remove(edits);
    if (only_removes(edits.by_target) && only_inserts(edits.by_source)) return insert_beside_missing(edits);
    return reword(edits);
  }

  /// New lines next to one that the other side has moved may belong in either place.
  bool take_alone(const Alignment& side, const Hunk& edit) {
    const auto moved = [&](size_t line) { return line < base_.size() && opposite(side).has_moved(line); };
    return !(edit.from.empty() && (moved(edit.from.begin - 1) || moved(edit.from.begin))) && take(side, edit);
  }

  bool used(Rule rule) {
    add_once(combined_.rules, rule);
    return true;
  }

  void keep(Range range) {
    for (size_t line = range.begin; line < range.end; ++line) {
      combined_.lines.push_back({std::string(base_[line]), target_.from_base(line), source_.from_base(line)});
    }
  }

  [[nodiscard]] const Alignment& opposite(const Alignment& side) const {
    return &side == &target_ ? source_ : target_;
  }

  /// Adds one side's edit, indented as the other side indents that place.
  bool take(const Alignment& side, const Hunk& edit) {
    const Alignment& other = opposite(side);
    const size_t first = combined_.lines.size();
    for (size_t line = edit.to.begin; line < edit.to.end; ++line) {
      const size_t twin = side.to_base(line) == no_line ? no_line : other.from_base(side.to_base(line));
      combined_.lines.push_back({std::string(side.lines[line]), line, twin});
      if (&side == &source_) std::swap(combined_.lines.back().target, combined_.lines.back().source);
    }
    if (!edit.from.empty() || !region_.conflicting() || all_blank(edit.to.of(side.lines))) return true;
    return follow_indentation(side, edit, std::span(combined_.lines).subspan(first));
  }

  struct Shift {
    std::string_view from;
    std::string_view to;
  };

  /// How `other` indents a line that `side` has. Nothing if either lacks it or `other` left its indentation.
  [[nodiscard]] std::optional<Shift> shift_of(const Alignment& side, size_t line) const {
    const Alignment& other = opposite(side);
    const size_t old_line = line < side.lines.size() ? side.to_base(line) : no_line;
    if (old_line == no_line || other.from_base(old_line) == no_line) return std::nullopt;
    const Shift shift{indentation(side.lines[line]), indentation(other.lines[other.from_base(old_line)])};
    if (shift.from == shift.to || shift.from != indentation(base_[old_line])) return std::nullopt;
    return shift;
  }

  bool follow_indentation(const Alignment& side, const Hunk& edit, std::span<MergedLine> added) {
    const size_t level = depth(first_nonblank(edit.to.of(side.lines)));
    size_t above = edit.to.begin - 1;
    while (above != no_line && edit.to.begin - above < indentation_reach &&
           (is_blank(side.lines[above]) || depth(side.lines[above]) > level)) {
      --above;
    }
    const auto shift = shift_of(side, above);
    if (!shift) return true;
    size_t below = edit.to.end;
    while (below < side.lines.size() && below < edit.to.end + indentation_reach &&
           is_blank(side.lines[below]))
      ++below;
    const bool enclosed = shift_of(side, below).has_value();
    for (auto& line : added) {
      if (is_blank(line.text)) continue;
      if (!line.text.starts_with(shift->from)) return false;
      line.text.replace(0, shift->from.size(), shift->to);
      line.placed = enclosed;
    }
    return used(Rule::indentation);
  }

  void add_text(std::string_view text, const Region& edits) {
    const auto start = [&](const Hunks& side) {
      return side.front().to.begin - (side.front().from.begin - edits.base.begin);
    };
    const size_t first = combined_.lines.size();
    for (const auto line : split_lines(text))
      combined_.lines.push_back({std::string(line), no_line, no_line, true, true});
    if (combined_.lines.size() == first) return;
    combined_.lines[first].target = start(edits.by_target);
    combined_.lines[first].source = start(edits.by_source);
  }

  bool take_once(const Region& edits) {
    add_text(source_.text_of(edits.base, edits.by_source), edits);
    return used(Rule::same_edit);
  }

  bool reword(const Region& edits) {
    const std::string old_text = concat(edits.base.of(base_));
    const std::string ours = target_.text_of(edits.base, edits.by_target);
    const std::string theirs = source_.text_of(edits.base, edits.by_source);
    const bool spacing = same_words(old_text, ours) || same_words(old_text, theirs);
    if (is_blank(theirs) != is_blank(old_text) || is_blank(ours) != is_blank(old_text)) return false;
    const auto one_line = [](std::string_view text) { return text.find('\n') + 1 >= text.size(); };
    if (!one_line(old_text) && !one_line(ours) && !one_line(theirs)) return false;
    const auto merged = merge_words({old_text, ours, theirs});
    if (!merged) return false;
    if (!is_blank(*merged)) add_text(*merged, edits);
    return used(spacing ? Rule::white_space : Rule::words);
  }

  /// Whether an insertion is the start (+1) or the end (-1) of a longer edit, which it should stay next to.
  static int end_of_longer_edit(const Alignment& side, const Hunk& edit) {
    const auto whole = std::partition_point(side.hunks.begin(), side.hunks.end(), [&](const Hunk& hunk) {
      return hunk.from.end < edit.from.begin;
    });
    return static_cast<int>(whole->from.end > edit.from.end) -
           static_cast<int>(whole->from.begin < edit.from.begin);
  }

  /// The target's lines go first, unless the text says otherwise.
  [[nodiscard]] bool source_goes_first(const Hunk& ours, const Hunk& theirs) const {
    const auto our_first = first_nonblank(ours.to.of(target_.lines));
    const auto their_first = first_nonblank(theirs.to.of(source_.lines));
    if (depth(our_first) != depth(their_first)) return depth(their_first) > depth(our_first);
    if (end_of_longer_edit(target_, ours) != end_of_longer_edit(source_, theirs))
      return end_of_longer_edit(source_, theirs) < end_of_longer_edit(target_, ours);
    const size_t at = ours.from.begin;
    if (at == 0 || is_blank(base_[at - 1])) return false;
    const auto continues = [&](std::string_view line) {
      return first_word(line) == first_word(base_[at - 1]);
    };
    if (continues(our_first) != continues(their_first)) return continues(their_first);
    Pieces sorted{base_[at - 1]};
    for (const auto part : {theirs.to.of(source_.lines), ours.to.of(target_.lines)}) {
      sorted.insert(sorted.end(), part.begin(), part.end());
    }
    if (at < base_.size() && continues(base_[at])) sorted.push_back(base_[at]);
    return std::is_sorted(sorted.begin(), sorted.end());
  }

  bool insert_both(const Hunk& ours, const Hunk& theirs) {
    const auto our_lines = ours.to.of(target_.lines);
    const auto their_lines = theirs.to.of(source_.lines);
    if (starts_with_lines(their_lines, our_lines)) return take(source_, theirs) && used(Rule::same_edit);
    if (starts_with_lines(our_lines, their_lines)) return take(target_, ours) && used(Rule::same_edit);
    used(Rule::both_insert);
    if (source_goes_first(ours, theirs)) return take(source_, theirs) && take(target_, ours);
    return take(target_, ours) && take(source_, theirs);
  }

  /// The source inserts among lines that the target lacks. That is safe only at their edge, blank lines
  /// aside: further in, the new lines are part of what is missing.
  bool insert_beside_missing(const Region& edits) {
    const auto insert = [&](const Hunk& edit) {
      const bool at_edge = all_blank(Range{edits.base.begin, edit.from.begin}.of(base_)) ||
                           all_blank(Range{edit.from.begin, edits.base.end}.of(base_));
      return at_edge && take_alone(source_, edit);
    };
    return std::all_of(edits.by_source.begin(), edits.by_source.end(), insert) && used(Rule::missing_context);
  }

  /// The source removes lines that the target lacks in part, or has in another form.
  bool remove(const Region& edits) {
    for (const auto& gone : edits.by_source) {
      for (size_t line = gone.from.begin; line < gone.from.end; ++line) {
        // It would live on in its other place.
        if (target_.has_moved(line) && !source_.has_moved(line)) return false;
      }
    }
    if (only_removes(edits.by_target)) return used(Rule::both_remove);
    const auto goes_too = [&](const Hunk& edit) {
      return edit.to.empty() || is_older_form(edit, edits.by_source);
    };
    if (std::all_of(edits.by_target.begin(), edits.by_target.end(), goes_too)) return used(Rule::older_form);
    if (is_blank(source_.text_of(edits.base, edits.by_source)) && target_respaces_)
      return used(Rule::white_space);
    return reword(edits);
  }

  /// Whether an edit of the target is only what a removed block looked like at the merge base, so
  /// that neither the target's own work nor other code goes with the block.
  [[nodiscard]] bool is_older_form(const Hunk& edit, const Hunks& removals) const {
    const auto gone = std::partition_point(removals.begin(), removals.end(), [&](const Hunk& removal) {
      return removal.from.end < edit.from.end;
    });
    if (gone == removals.end() || gone->from.begin > edit.from.begin) return false;
    const size_t margin = depth(first_nonblank(gone->from.of(base_)));
    const auto outermost = [&](PieceSpan lines) {
      return std::count_if(lines.begin(), lines.end(),
                           [&](auto line) { return has_words(line) && depth(line) <= margin; });
    };
    // One more line at the block's margin starts something else, which the source moved or removed earlier.
    return outermost(edit.to.of(target_.lines)) <= outermost(edit.from.of(base_)) && inherited_(edit.to);
  }

  const Region& region_;
  PieceSpan base_;
  const Alignment& target_;
  const Alignment& source_;
  const IsInherited& inherited_;
  bool target_respaces_ = region_.conflicting() && only_respaces(target_, region_.target);
  Combined combined_;
};

}  // namespace

std::optional<Combined> combine_edits(const Region& region, const Alignment& target, const Alignment& source,
                                      const IsInherited& inherited) {
  auto combined = EditCombiner(region, target, source, inherited).by_lines();
  if (!combined) combined = EditCombiner(region, target, source, inherited).by_words();
  if (!combined || !region.conflicting()) return combined;
  if (combined->rules.empty()) combined->rules = {Rule::neighbours};
  for (auto& line : combined->lines) line.conflicting = true;
  return combined;
}

}  // namespace backhaul::textmerge
