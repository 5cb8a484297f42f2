#include "textmerge/reshape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "syntax/code.hpp"
#include "syntax/structure.hpp"
#include "textmerge/alignment.hpp"
#include "textmerge/regions.hpp"

namespace backhaul::textmerge {
namespace {

/// Lines as a diff shows them, cut short for a report.
std::string signed_lines(char sign, PieceSpan lines) {
  constexpr size_t most_shown = 12;
  std::string text;
  for (const auto line : lines.first(std::min(lines.size(), most_shown))) {
    text += fmt::format("\n{}{}", sign, truncate(line.substr(0, line.find_first_of("\r\n")), 200));
  }
  if (lines.size() > most_shown) text += fmt::format("\n{}[{} more]", sign, lines.size() - most_shown);
  return text;
}

std::string describe_hunk(const Hunk& hunk, PieceSpan base, PieceSpan source) {
  return fmt::format("@@ line {}", hunk.to.begin + 1) + signed_lines('-', hunk.from.of(base)) +
         signed_lines('+', hunk.to.of(source));
}

bool is_rewording(const Hunk& edit, const Alignment& source) {
  return edit.from.size() == 1 && edit.to.size() == 1 &&
         WordBag(source.base[edit.from.begin]).likeness(WordBag(source.lines[edit.to.begin])) >=
             edited_likeness;
}

/// Where in the target the lines go that the source has before line `gap` of the base.
size_t place_for_entry(size_t gap, std::string_view entry, const Alignment& target) {
  size_t anchor = gap;
  while (anchor > 0 && (target.from_base(anchor - 1) == no_line || is_blank(target.base[anchor - 1])))
    --anchor;
  size_t at = anchor == 0 ? 0 : target.from_base(anchor - 1) + 1;
  // Keep the blank lines that follow a heading.
  for (; anchor < gap && is_blank(target.base[anchor]) && at < target.lines.size() &&
         is_blank(target.lines[at]);
       ++anchor)
    ++at;
  // An entry that ends a list also follows the entries that only the target has.
  const auto in_list = [&](std::string_view line) {
    return !is_blank(line) && (line[0] == entry[0] || depth(line) > depth(entry));
  };
  const auto is_inherited = [&](size_t line) {
    return has_words(target.lines[line]) && target.to_base(line) != no_line;
  };
  // Where the target has its own heading in place of the entry's, the entry joins the list under that.
  if (anchor < gap) {
    size_t list = at;
    while (list < target.lines.size() && !is_inherited(list) && !in_list(target.lines[list])) ++list;
    if (list < target.lines.size() && !is_inherited(list)) at = list;
  }
  if (gap == 0 || !in_list(target.base[gap - 1])) return at;
  while (at < target.lines.size() && target.to_base(at) == no_line && in_list(target.lines[at])) ++at;
  return at;
}

/// Which lines of the base the target has nothing in place of.
std::vector<bool> missing_lines(const Alignment& target) {
  std::vector<bool> missing(target.base.size());
  for (const auto& edit : target.edits) {
    if (edit.to.empty() && !target.has_mostly_moved(edit.from))
      std::fill_n(missing.begin() + static_cast<long>(edit.from.begin), edit.from.size(), true);
  }
  return missing;
}

/// Where the new lines of an edit stop belonging to a block that the target lacks.
size_t end_of_missing_part(const Hunk& edit, const Alignment& source, const std::vector<bool>& missing,
                           const std::vector<LineRole>& roles) {
  const auto is_missing = [&](size_t line) { return line < missing.size() && missing[line]; };
  if (!edit.from.empty()) {
    size_t line = edit.from.begin;
    while (line < edit.from.end && missing[line]) ++line;
    return line == edit.from.end ? edit.to.end : edit.to.begin;
  }
  if (is_missing(edit.from.begin - 1) && is_missing(edit.from.begin)) return edit.to.end;
  size_t end = edit.to.begin;
  for (size_t line = edit.to.begin; line < edit.to.end; ++line) {
    if (is_blank(source.lines[line])) continue;
    const size_t indented_under = roles[line].owner(Owner::indentation);
    const size_t parent = indented_under == no_line ? roles[line].owner(Owner::enclosure) : indented_under;
    const bool inside = parent != no_line && (parent >= edit.to.begin || is_missing(source.to_base(parent)));
    if (!inside) break;
    end = line + 1;
  }
  return end;
}

/// For each of the source's edits, whether it only removes a definition or an import, to which lines of the
/// target that the change does not touch still refer.
std::vector<bool> removes_what_is_used(const Alignment& target, const Alignment& source,
                                       const Language& language) {
  std::vector<bool> spared(source.edits.size());
  if (!language.is_code()) return spared;
  const Code base(concat(source.base), language);
  std::vector<size_t> edit_of(source.base.size(), no_line);
  std::map<std::string_view, size_t> removed_by;
  NameSet names;
  for (size_t edit = 0; edit < source.edits.size(); ++edit) {
    const auto [from, to] = source.edits[edit];
    for (size_t line = from.begin; line < from.end; ++line) {
      edit_of[line] = edit;
      for (const auto& mention : to.empty() ? base.mentions_in(line) : std::vector<Mention>()) {
        if (base.exports(mention) || base.role_of(mention) == Role::import)
          removed_by.emplace(*names.emplace(mention.name).first, edit);
      }
    }
  }
  const Code changed(concat(source.lines), language);
  for (const auto& mention : changed.mentions_of(names)) removed_by.erase(mention.name);
  const Code kept(concat(target.lines), language);
  const auto uses = kept.mentions_of(names);
  // What is spared may use something else that the change removes.
  for (bool again = true; std::exchange(again, false);) {
    for (const auto& use : uses) {
      const size_t edit = target.to_base(use.line) == no_line ? no_line : edit_of[target.to_base(use.line)];
      if ((edit == no_line || spared[edit]) && removed_by.contains(use.name) &&
          !spared[removed_by[use.name]] && !binds(kept.role_of(use)))
        spared[removed_by[use.name]] = again = true;
    }
  }
  return spared;
}

std::vector<size_t> matching_lines(const Pieces& lines, const Pattern& pattern) {
  std::vector<size_t> found;
  for (size_t line = 0; line < lines.size(); ++line) {
    if (pattern.matches(lines[line].substr(0, lines[line].find_last_not_of("\r\n") + 1)))
      found.push_back(line);
  }
  return found;
}

}  // namespace

std::string describe_change(std::string_view base, std::string_view source) {
  constexpr size_t most_hunks = 5;
  const Pieces before = split_lines(base);
  const Pieces after = split_lines(source);
  const Hunks hunks = diff(before, after);
  Strings parts;
  for (const auto& hunk : std::span(hunks).first(std::min(hunks.size(), most_hunks)))
    parts.push_back(describe_hunk(hunk, before, after));
  if (hunks.size() > most_hunks) parts.push_back(fmt::format("@@ and {} more", hunks.size() - most_hunks));
  return join(parts, "\n");
}

AddedLines add_lines(const Versions& versions) {
  const Sides sides(versions);
  const Alignment target(sides.base, sides.target);
  const Alignment source(sides.base, sides.source);
  std::unordered_set<std::string_view> own;
  for (size_t line = 0; line < sides.target.size(); ++line) {
    if (target.to_base(line) == no_line || sides.target[line] != sides.base[target.to_base(line)])
      own.insert(sides.target[line]);
  }
  AddedLines result;
  size_t done = 0;
  for (const auto& edit : source.edits) {
    if (is_rewording(edit, source)) {
      result.dropped.push_back(describe_hunk(edit, sides.base, sides.source));
      continue;
    }
    if (!all_blank(edit.from.of(sides.base)))
      result.dropped.push_back(
          describe_hunk({edit.from, {edit.to.begin, edit.to.begin}}, sides.base, sides.source));
    const auto added = edit.to.of(sides.source);
    if (std::all_of(added.begin(), added.end(),
                    [&](auto line) { return is_blank(line) || own.contains(line); }))
      continue;
    const size_t at = std::max(done, place_for_entry(edit.from.begin, added.front(), target));
    result.text += concat(Range{done, at}.of(sides.target)) + concat(added);
    done = at;
  }
  result.text = sides.restore(result.text + concat(Range{done, sides.target.size()}.of(sides.target)));
  return result;
}

Restated keep_existing(const Versions& versions, std::string_view path) {
  const Sides sides(versions);
  const Alignment target(sides.base, sides.target);
  const Alignment source(sides.base, sides.source);
  std::vector<bool> missing = missing_lines(target);
  // New lines that stand for both missing and present ones cannot be divided, so those stay a conflict.
  for (const auto& edit : source.edits) {
    const auto first = missing.begin() + static_cast<long>(edit.from.begin);
    const auto last = missing.begin() + static_cast<long>(edit.from.end);
    if (!edit.to.empty() && std::find(first, last, false) != last) std::fill(first, last, false);
  }
  const Language& language = language_of(path);
  const auto roles = read_structure(sides.source, language);

  Restated result;
  size_t done = 0;
  const auto copy_until = [&](size_t end) {
    for (; done < end; ++done) {
      if (!missing[done]) result.source += sides.base[done];
    }
  };
  const auto spared = removes_what_is_used(target, source, language);
  const auto is_missing = [&](size_t line) { return line < missing.size() && missing[line]; };
  for (size_t at = 0; at < source.edits.size(); ++at) {
    const Hunk& edit = source.edits[at];
    copy_until(spared[at] ? edit.from.end : edit.from.begin);
    const size_t kept = end_of_missing_part(edit, source, missing, roles);
    // If the target lacks just the lines that the change removes, it has that part of the change.
    const bool removes_from_missing = edit.to.empty() && is_missing(edit.from.begin) &&
                                      is_missing(edit.from.end - 1) &&
                                      (is_missing(edit.from.begin - 1) || is_missing(edit.from.end));
    if (kept > edit.to.begin || spared[at] || removes_from_missing)
      result.dropped.push_back(describe_hunk({edit.from, {edit.to.begin, kept}}, sides.base, sides.source));
    result.source += concat(Range{kept, edit.to.end}.of(sides.source));
    done = edit.from.end;
  }
  copy_until(sides.base.size());
  for (size_t line = 0; line < sides.base.size(); ++line) {
    if (!missing[line]) result.base += sides.base[line];
  }
  const Sides as_target({versions.target, versions.target, versions.target});
  return {as_target.restore(result.base), sides.restore(result.source), result.dropped};
}

Restated keep_lines(const Versions& versions, const Pattern& pattern) {
  Pieces base = split_lines(versions.base);
  Pieces source = split_lines(versions.source);
  const Pieces target = split_lines(versions.target);
  const auto in_base = matching_lines(base, pattern);
  const auto in_target = matching_lines(target, pattern);
  const auto in_source = matching_lines(source, pattern);
  Restated result;
  const auto keep = [&](size_t old_line, size_t target_line, size_t new_line) {
    if (source[new_line] != base[old_line] && source[new_line] != target[target_line]) {
      result.dropped.push_back(
          describe_hunk({{old_line, old_line + 1}, {new_line, new_line + 1}}, base, source));
    }
    base[old_line] = source[new_line] = target[target_line];
  };
  if (in_base.size() == in_target.size() && in_base.size() == in_source.size()) {
    for (size_t i = 0; i < in_base.size(); ++i) keep(in_base[i], in_target[i], in_source[i]);
    return {concat(base), concat(source), result.dropped};
  }

  const Alignment ours(base, target);
  const Alignment theirs(base, source);
  Strings put_back(source.size() + 1);
  size_t next_in_source = 0;
  for (size_t line = 0; line < base.size(); ++line) {
    const size_t kept = ours.from_base(line);
    const size_t changed = theirs.from_base(line);
    if (changed != no_line) next_in_source = changed + 1;
    if (!std::binary_search(in_target.begin(), in_target.end(), kept)) continue;
    if (changed != no_line) {
      keep(line, kept, changed);
    } else {
      result.dropped.push_back(
          describe_hunk({{line, line + 1}, {next_in_source, next_in_source}}, base, source));
      base[line] = target[kept];
      put_back[next_in_source] += target[kept];
    }
  }
  for (size_t line = 0; line < source.size(); ++line)
    result.source.append(put_back[line]).append(source[line]);
  return {concat(base), result.source + put_back.back(), result.dropped};
}

}  // namespace backhaul::textmerge
