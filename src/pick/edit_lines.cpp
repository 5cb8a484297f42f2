#include "pick/edit_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "git/line_diff.hpp"
#include "pick/file_texts.hpp"

namespace backhaul::pick {
namespace {

constexpr long context_lines = 2;

/// With what sets its line end apart from the usual one, which could not be seen otherwise.
std::string visible_line(std::string_view line) {
  if (!line.ends_with('\n')) return std::string(line) + " (no newline at the end of the file)";
  line.remove_suffix(1);
  return line.ends_with('\r') ? std::string(line.substr(0, line.size() - 1)) + "^M" : std::string(line);
}

void add_run(const git::Objects& objects, const git::FileChange& change, size_t run, EditLines& lines) {
  if (change.before == change.after) return;
  const auto remark = [&](char sign, std::string text) {
    lines.push_back({.sign = sign, .text = std::move(text), .run = run});
  };
  if (!change.before || !change.after) remark(change.after ? '+' : '-', "(the file itself)");
  if (change.after && change.after->mode != change.before.value_or(git::Entry()).mode)
    remark('+', fmt::format("(the mode {:o})", change.after->mode));
  if (change.before && change.after && change.before->id == change.after->id) return;
  const std::string before = objects.content(change.before);
  const std::string after = objects.content(change.after);
  const auto is_opaque = [](const std::optional<git::Entry>& entry, const std::string& text) {
    return (entry && !entry->is_blob()) || git::is_binary(text) || is_too_large(text);
  };
  if (is_opaque(change.before, before) || is_opaque(change.after, after)) {
    if (change.before) remark('-', fmt::format("(the content {})", change.before->id.hex()));
    if (change.after) remark('+', fmt::format("(the content {})", change.after->id.hex()));
    return;
  }
  const auto old_lines = split_lines(before);
  const auto new_lines = split_lines(after);
  const auto hunks = git::diff_lines(before, after);
  for (size_t i = 0; i < hunks.size(); ++i) {
    const git::LineRange& now = hunks[i].after;
    const size_t id = lines.size() + 1;
    const auto add = [&](char sign, const std::vector<std::string_view>& from, git::LineRange range) {
      for (long n = range.start; n < range.end; ++n)
        lines.push_back({sign, visible_line(from[n]), now.start + 1, id, run});
    };
    const long above = i == 0 ? 0 : hunks[i - 1].after.end;
    const long below = i + 1 == hunks.size() ? std::ssize(new_lines) : hunks[i + 1].after.start;
    add(' ', new_lines, {std::max(above, now.start - context_lines), now.start});
    add('-', old_lines, hunks[i].before);
    add('+', new_lines, now);
    add(' ', new_lines, {now.end, std::min(below, now.end + context_lines)});
  }
}

/// The added and removed lines that are not matched yet.
using OpenLines = std::vector<EditLine*>;

OpenLines open_lines(EditLines& lines) {
  OpenLines open;
  for (auto& line : lines) {
    if (line.sign != ' ' && !line.is_matched) open.push_back(&line);
  }
  return open;
}

std::string signed_text(const OpenLines& lines) {
  std::string text;
  for (const EditLine* line : lines) text.append(1, line->sign).append(line->text).append("\n");
  return text;
}

/// The edits of several runs have no one order, and a later one may take back what an earlier one did.
void match_across_runs(EditLines& original, EditLines& backport) {
  std::map<std::pair<char, std::string_view>, OpenLines> waiting;
  for (EditLine* line : open_lines(original)) waiting[{line->sign, line->text}].push_back(line);
  for (EditLine* line : open_lines(backport)) {
    OpenLines& same = waiting[{line->sign, line->text}];
    if (same.empty()) continue;
    line->is_matched = same.back()->is_matched = true;
    same.pop_back();
  }
  for (EditLine* line : open_lines(original)) {
    OpenLines& opposite = waiting[{line->sign == '+' ? '-' : '+', line->text}];
    while (!opposite.empty() && opposite.back()->is_matched) opposite.pop_back();
    if (line->is_matched || opposite.empty() || opposite.back()->run == line->run) continue;
    line->is_matched = opposite.back()->is_matched = true;
  }
}

/// The hunks of one side that hold the lines from `first` to `last`, without what is far from those.
std::string show_lines(const EditLines& all, const EditLine* first, const EditLine* last,
                       const std::string& path, std::string_view whose) {
  if (first == nullptr) return "";
  const EditLine* begin = first;
  const EditLine* end = last + 1;
  while (begin != all.data() && begin[-1].hunk == first->hunk) --begin;
  while (end != all.data() + all.size() && end->hunk == last->hunk) ++end;
  // A line that both add is context, and one that both remove is gone.
  std::vector<const EditLine*> lines;
  for (const EditLine& line : std::span(begin, end)) {
    if (line.sign != '-' || !line.is_matched) lines.push_back(&line);
  }
  const auto differs = [](const EditLine* line) { return line->sign != ' ' && !line->is_matched; };
  std::string text = fmt::format("@@ {}{}: only in {} @@\n", path,
                                 first->number == 0 ? "" : fmt::format(", line {}", first->number), whose);
  long shown = -1;
  for (long i = 0; i < std::ssize(lines); ++i) {
    if (std::none_of(lines.begin() + std::max(0L, i - context_lines),
                     lines.begin() + std::min(std::ssize(lines), i + context_lines + 1), differs))
      continue;
    if (shown >= 0 && (shown + 1 < i || (lines[shown]->hunk != lines[i]->hunk && lines[shown]->number != 0)))
      text += " [...]\n";
    constexpr size_t longest_line = 1000;
    text += fmt::format("{}{}{}\n", differs(lines[i]) ? lines[i]->sign : ' ',
                        truncate(lines[i]->text, longest_line),
                        lines[i]->text.size() > longest_line ? " [...]" : "");
    shown = i;
  }
  return text;
}

/// The first and the last differing line of each side at one place. Null for a side that has none.
struct DifferingPlace {
  struct Ends {
    const EditLine* first = nullptr;
    const EditLine* last = nullptr;

    [[nodiscard]] bool is_continued_by(const Ends& next) const {
      return last != nullptr && next.first != nullptr && last->hunk == next.first->hunk;
    }
    void extend(const Ends& next) {
      if (first == nullptr) first = next.first;
      if (next.last != nullptr) last = next.last;
    }
  };
  Ends original;
  Ends backport;
};

DifferingPlace::Ends unmatched_in(const OpenLines& lines, git::LineRange range) {
  DifferingPlace::Ends ends;
  for (long i = range.start; i < range.end; ++i) {
    if (!lines[i]->is_matched) ends.extend({lines[i], lines[i]});
  }
  return ends;
}

}  // namespace

EditLines edit_lines(const git::Objects& objects, const std::vector<git::FileChange>& runs) {
  EditLines lines;
  for (size_t run = 0; run < runs.size(); ++run) add_run(objects, runs[run], run, lines);
  std::ranges::stable_sort(lines, {}, &EditLine::number);
  return lines;
}

std::string describe_difference(const std::string& original_path, EditLines original, const std::string& path,
                                EditLines backport) {
  const OpenLines theirs = open_lines(original);
  const OpenLines ours = open_lines(backport);
  const auto hunks = git::diff_lines(signed_text(theirs), signed_text(ours));
  for (EditLine* line : theirs) line->is_matched = true;
  for (EditLine* line : ours) line->is_matched = true;
  for (const auto& hunk : hunks) {
    for (long i = hunk.before.start; i < hunk.before.end; ++i) theirs[i]->is_matched = false;
    for (long i = hunk.after.start; i < hunk.after.end; ++i) ours[i]->is_matched = false;
  }
  if (std::ranges::any_of(original, [&](const EditLine& line) { return line.run != original[0].run; }))
    match_across_runs(original, backport);

  std::vector<DifferingPlace> places;
  for (const auto& hunk : hunks) {
    const DifferingPlace next{unmatched_in(theirs, hunk.before), unmatched_in(ours, hunk.after)};
    if (next.original.first == nullptr && next.backport.first == nullptr) continue;
    if (places.empty() || !(places.back().original.is_continued_by(next.original) ||
                            places.back().backport.is_continued_by(next.backport)))
      places.emplace_back();
    places.back().original.extend(next.original);
    places.back().backport.extend(next.backport);
  }
  constexpr size_t longest_patch = 100'000;
  std::string text;
  for (const auto& [there, here] : places) {
    text += show_lines(original, there.first, there.last, original_path, "the original") +
            show_lines(backport, here.first, here.last, path, "this backport");
    if (text.size() > longest_patch) return text.substr(0, text.rfind('\n', longest_patch)) + "\n [...]\n";
  }
  return text;
}

}  // namespace backhaul::pick
