#include <algorithm>

#include "syntax/comments.hpp"
#include "textmerge/doubts.hpp"

namespace backhaul::textmerge {
namespace {

constexpr size_t longest_comment = 200;

/// One side of the merge, and the way from a merged line to its line there.
struct SideView {
  PieceSpan lines;
  std::vector<LineRole> roles;
  size_t MergedLine::*position;
};

/// The nearest line of code above `line`, unless that is far away.
size_t code_above(const std::vector<LineRole>& roles, size_t line) {
  for (size_t distance = 1; distance <= std::min(line, longest_comment); ++distance) {
    if (roles[line - distance].is_code) return line - distance;
  }
  return no_line;
}

/// How the code above a line ends, as far as that matters to the line.
Ending ending_above(const std::vector<LineRole>& roles, size_t line) {
  const size_t above = code_above(roles, line);
  if (above == no_line) return Ending::complete;
  const bool same_block = roles[above].owner(Owner::indentation) == roles[line].owner(Owner::indentation);
  return roles[above].ending == Ending::jump && !same_block ? Ending::complete : roles[above].ending;
}

class PlacementCheck {
public:
  explicit PlacementCheck(const Draft& draft)
      : draft_(draft),
        sides_{SideView{draft.target.lines, read_structure(draft.target.lines, draft.language),
                        &MergedLine::target},
               SideView{draft.source.lines, read_structure(draft.source.lines, draft.language),
                        &MergedLine::source}} {}

  [[nodiscard]] Doubt run() const {
    for (const auto& conflict : draft_.conflicts) {
      const auto [begin, end] = conflict.result;
      for (size_t line = begin; line < end; ++line) {
        if (auto doubt = check_owners(line)) return doubt;
      }
      // The code on either side of a conflict is affected by it too.
      size_t last = end;
      while (last < std::min(draft_.lines.size(), end + longest_comment) && !draft_.roles[last].is_code)
        ++last;
      const size_t above = code_above(draft_.roles, begin);
      for (size_t line = above == no_line ? begin : above; line <= last && line < draft_.lines.size();
           ++line) {
        if (!draft_.roles[line].is_code) continue;
        const std::string& text = draft_.lines[line].text;
        if (on_every_side(line, &PlacementCheck::loses_body))
          return "the block under " + in_quotes(text) + " would be empty";
        if (line >= begin && on_every_side(line, &PlacementCheck::follows_differently))
          return in_quotes(text) +
                 " would not fit after the line above it, which is a `return` or the like, or has a comma or "
                 "backslash too many or too few";
      }
    }
    return std::nullopt;
  }

private:
  using Test = bool (PlacementCheck::*)(size_t, const SideView&) const;

  /// Whether some side has the line, and `test` holds on each side that has it.
  [[nodiscard]] bool on_every_side(size_t line, Test test) const {
    bool found = false;
    for (const auto& side : sides_) {
      if (draft_.lines[line].*side.position >= side.lines.size()) continue;
      if (!(this->*test)(line, side)) return false;
      found = true;
    }
    return found;
  }

  [[nodiscard]] bool loses_body(size_t line, const SideView& side) const {
    return !draft_.roles[line].has_body && side.roles[draft_.lines[line].*side.position].has_body;
  }

  [[nodiscard]] bool follows_differently(size_t line, const SideView& side) const {
    if (draft_.lines[line].placed) return false;
    const Ending now = ending_above(draft_.roles, line);
    const Ending before = ending_above(side.roles, draft_.lines[line].*side.position);
    if (now == before || now == Ending::brace) return false;
    if (now == Ending::jump) return !draft_.lines[line].text.ends_with(":\n");
    if (now == Ending::continued || before == Ending::continued) return true;
    // The first entry of a list in braces cannot follow another entry that has no comma.
    if (before == Ending::brace) return now == Ending::complete && draft_.roles[line].ending == Ending::list;
    return before == Ending::list || now == Ending::list;
  }

  /// A line that only one side has must keep its owners.
  [[nodiscard]] Doubt check_owners(size_t line) const {
    const MergedLine& merged = draft_.lines[line];
    if ((merged.target == no_line) == (merged.source == no_line)) return std::nullopt;
    const SideView& side = sides_[merged.target == no_line ? 1 : 0];
    for (const Owner kind : all_owners) {
      if (merged.placed && (kind == Owner::indentation || kind == Owner::bracket)) continue;
      const size_t now = draft_.roles[line].owner(kind);
      const size_t before = side.roles[merged.*side.position].owner(kind);
      if (is_same_owner(kind, now, side, before)) continue;
      return in_quotes(merged.text) + (kind == Owner::next
                                           ? " would end up above other code than it was written for"
                                           : " would end up in another block than it was written for");
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_same_owner(Owner kind, size_t now, const SideView& side, size_t before) const {
    if (now == no_line || before == no_line) return now == before;
    if (draft_.lines[now].*side.position != before) return false;
    // A line in the owner's place may be another function or section, and not an edit of the owner.
    const std::string& text = draft_.lines[now].text;
    if (kind == Owner::section || kind == Owner::enclosure)
      return split_words(code_of(text)) == split_words(code_of(side.lines[before]));
    return !draft_.lines[now].conflicting || defined_name(text) == defined_name(side.lines[before]);
  }

  const Draft& draft_;
  std::array<SideView, 2> sides_;
};

}  // namespace

Doubt check_placement(const Draft& draft) {
  return PlacementCheck(draft).run();
}

}  // namespace backhaul::textmerge
