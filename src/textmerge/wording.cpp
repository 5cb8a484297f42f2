#include <algorithm>
#include <set>

#include "textmerge/doubts.hpp"
#include "util/pattern.hpp"

namespace backhaul::textmerge {
namespace {

using Wording = std::set<std::string_view>;

/// The names in `lines`, or only those among `asked`: a large file has far more than a change asks about.
Wording wording_of(PieceSpan lines, const Wording* asked = nullptr) {
  Wording names;
  for (const auto line : lines) {
    for (const auto word : split_words(line)) {
      if (word.size() > 1 && is_name(word) && (asked == nullptr || asked->contains(word))) names.insert(word);
    }
  }
  return names;
}

/// The names that an edit brings to its place.
Wording new_wording(const Alignment& side, const Hunk& edit) {
  Wording names = wording_of(edit.to.of(side.lines));
  for (const auto name : wording_of(edit.from.of(side.base))) names.erase(name);
  return names;
}

/// The target words the lines of a conflict differently, and the source's new lines repeat what it avoids.
Doubt avoided_in_conflict(const Region& conflict, const Alignment& target, const Alignment& source) {
  Wording avoided;
  for (const auto& edit : target.edits_of(conflict.by_target)) {
    if (!all_blank(edit.to.of(target.lines))) avoided.merge(wording_of(edit.from.of(target.base)));
  }
  for (const auto name : wording_of(conflict.target.of(target.lines))) avoided.erase(name);
  for (const auto& edit : conflict.by_source) {
    for (const auto name : new_wording(source, edit)) {
      if (avoided.contains(name))
        return "the new lines use " + in_quotes(name) +
               ", and the target has something else in its place in the lines nearby";
    }
  }
  return std::nullopt;
}

/// A term such as `max_size` or `maxSize` that one side's file does without, and the other side spreads.
Doubt avoided_in_file(const Alignment& target, const Alignment& source, PieceSpan merged, bool is_code) {
  static const Pattern term("[a-z][A-Z]|[^_]_+[^_]");
  Wording brought;
  Wording taken_out;
  for (const auto& hunk : source.hunks) {
    brought.merge(new_wording(source, hunk));
    if (is_code) taken_out.merge(wording_of(hunk.from.of(source.base)));
  }
  Wording terms = brought;
  terms.insert(taken_out.begin(), taken_out.end());
  std::erase_if(terms, [](auto name) { return !term.matches(name); });
  if (terms.empty()) return std::nullopt;
  const Wording in_base = wording_of(source.base, &terms);
  const Wording in_target = wording_of(target.lines, &terms);
  const Wording in_source = wording_of(source.lines, &terms);
  for (const auto name : wording_of(merged, &in_base)) {
    if (brought.contains(name) && !in_target.contains(name))
      return "the result uses " + in_quotes(name) + ", which is nowhere in the target's version of this file";
    if (!in_source.contains(name))
      return "the change removes every use of " + in_quotes(name) +
             " from this file, but the target has other uses, which would stay";
  }
  return std::nullopt;
}

}  // namespace

Doubt check_wording(const Alignment& target, const Alignment& source, PieceSpan merged, bool is_code) {
  for (const auto& region : group(target.hunks, source.hunks, Contact::touch)) {
    if (auto doubt = region.conflicting() ? avoided_in_conflict(region, target, source) : std::nullopt)
      return doubt;
  }
  return avoided_in_file(target, source, merged, is_code);
}

}  // namespace backhaul::textmerge
