#include "repair/conflict_details.hpp"

#include <fmt/format.h>

#include "git/conflict_markers.hpp"
#include "pick/file_texts.hpp"
#include "repair/marked_file.hpp"
#include "report/escape.hpp"
#include "textmerge/regions.hpp"

namespace backhaul::repair {
namespace {

using textmerge::Range;

/// A file's three versions as lines, and the places where the two sides' edits meet.
struct ContestedFile {
  explicit ContestedFile(const pick::FileTexts& texts)
      : base(split_lines(texts.base)),
        target(split_lines(texts.target)),
        source(split_lines(texts.source)),
        regions(textmerge::group(textmerge::diff(base, target), textmerge::diff(base, source),
                                 textmerge::Contact::touch)) {
    std::erase_if(regions, [&](const textmerge::Region& region) {
      return !region.conflicting() || std::ranges::equal(region.target.of(target), region.source.of(source));
    });
  }

  textmerge::Pieces base;
  textmerge::Pieces target;
  textmerge::Pieces source;
  std::vector<textmerge::Region> regions;
};

/// Of a long stretch, only its start and its end, which show where it belongs.
std::string text_of(const textmerge::Pieces& lines, Range range) {
  constexpr size_t at_each_end = 30;
  if (range.size() > 2 * at_each_end + 1) {
    return text_of(lines, {range.begin, range.begin + at_each_end}) +
           fmt::format("[... {} more lines]\n", range.size() - 2 * at_each_end) +
           text_of(lines, {range.end - at_each_end, range.end});
  }
  std::string text;
  for (const auto line : range.of(lines)) text.append(truncate(first_line(line), 200)).append("\n");
  return text;
}

std::string what_each_side_did(const git::Conflict& conflict) {
  if (conflict.kind == git::ConflictKind::rename_delete && !conflict.target)
    return "The change renames a file to this, and the target does not have that file. The checkout has the "
           "source's version. Delete it, unless the backport needs it.\n";
  if (!conflict.target && conflict.base)
    return "The change edits this file, and the target has no such file. The checkout has the source's "
           "version. Look for the place where the target keeps this code, make the edit there and delete "
           "this file. If the target has no such code, only delete this file.\n";
  if (!conflict.source && conflict.base)
    return "The change deletes or moves this file, and the target has its own version of it. The checkout "
           "has the target's.\n";
  return "This conflict has no complete set of markers. Compare the two versions with `git show`.\n";
}

/// `git log` for some lines of a file, or for all of it if `ranges` is empty. A failure costs only this text.
std::string log_of(const git::Repository& repo, const git::Oid& fork, const git::Oid& tip,
                   const std::string& path, const std::vector<Range>& ranges) {
  if (tip == fork) return "None.\n";
  Strings args{"log",           "--max-count=4",       "--no-color",
               "--no-ext-diff", "--no-show-signature", "--format=commit %h, %as: %s"};
  for (const auto& range : ranges)
    args.push_back(fmt::format("-L{},{}:{}", range.begin + 1, range.end, path));
  append(args, {tip.hex(), "^" + fork.hex()});
  // Following lines reads every version of the file, so it goes back only so far.
  constexpr size_t most_versions = 100;
  const Strings versions = split(repo.attempt({{"rev-list", fmt::format("--max-count={}", most_versions),
                                                tip.hex(), "^" + fork.hex(), "--", path}})
                                     .out,
                                 '\n');
  if (versions.size() == most_versions) args.push_back("^" + versions.back());
  if (ranges.empty()) append(args, {"--name-status", "--", path});
  const Exit exit = repo.attempt({args});
  if (!exit.ok()) return "The history could not be read.\n";
  if (exit.out.empty()) return versions.size() == most_versions ? "None lately.\n" : "None.\n";
  // Only the lines that each commit changed: the others are in the conflict already.
  static const Pattern unchanged(R"((?m)^(?:diff --git .*\n--- .*\n\+\+\+ .*| .*)\n)");
  static const Pattern next_commit(R"((?m)^commit [0-9a-f]+, )");
  const std::string log = unchanged.replace(exit.out, "");
  // Each commit is cut on its own, so that a long one does not hide the others.
  std::string text;
  const auto starts = next_commit.find_all(log);
  for (size_t i = 0; i < starts.size(); ++i) {
    const std::string_view one(starts[i][0].data(),
                               i + 1 < starts.size() ? starts[i + 1][0].data() : log.data() + log.size());
    const std::string_view shown = truncate(one, 900);
    text += shown.size() == one.size() ? std::string(one)
                                       : std::string(shown.substr(0, shown.rfind('\n'))) + "\n[...]\n\n";
  }
  return report::md_block(trim(text), "diff");
}

}  // namespace

bool is_settled(const git::Objects& objects, const git::Conflict& conflict, const git::Oid& files) {
  const auto entry = objects.leaf(files, conflict.path);
  if (!git::has_markers({conflict})) return !entry && conflict.base && !conflict.target;
  // For some files, git keeps the target's version and writes no markers.
  return entry != conflict.target &&
         !git::has_leftover_markers(conflict.path, objects.content(entry),
                                    {objects.content(conflict.target), objects.content(conflict.source)});
}

git::Oid with_sources_side(git::Objects& objects, const Composition& work) {
  git::Edits edits;
  for (const auto& conflict : work.conflicts) {
    const auto entry = objects.leaf(work.marked_tree, conflict.path);
    const auto text = pick::read_text(objects, entry);
    if (!entry || !text) continue;
    if (conflict.base && !conflict.source) {
      edits[conflict.path] = std::nullopt;
    } else {
      edits[conflict.path] = git::Entry{
          entry->mode, objects.write_blob(MarkedFile(*text).with_only(&MarkedFile::Place::source))};
    }
  }
  return objects.edit_tree(work.marked_tree, edits);
}

std::string describe_conflict(const pick::Context& context, const git::Conflict& conflict,
                              const git::Oid& files) {
  std::string text =
      fmt::format("### {} ({})\n\n", report::md_code(conflict.path), git::conflict_kind_name(conflict.kind));
  if (!conflict.note.empty())
    text += fmt::format("A doubt about merging it automatically: {}\n\n", truncate(conflict.note, 500));
  const git::Objects& objects = context.repo.objects();
  const MarkedFile file(pick::read_text(objects, objects.leaf(files, conflict.path)).value_or(""));
  if (file.places().empty()) return text + what_each_side_did(conflict);
  const std::string base_text = pick::read_text(objects, conflict.base).value_or("");
  const textmerge::Pieces base = split_lines(base_text);
  const textmerge::Pieces& lines = file.lines();
  const std::vector<Range> on_base = file.places_in(base);
  const auto& places = file.places();
  constexpr size_t around = 3;
  std::string shown;
  for (size_t i = 0; i < places.size(); ++i) {
    const auto& [whole, target, source] = places[i];
    const size_t before = std::min(around, whole.begin - (i == 0 ? 0 : places[i - 1].whole.end));
    const size_t after =
        std::min(around, (i + 1 == places.size() ? lines.size() : places[i + 1].whole.begin) - whole.end);
    shown += fmt::format("@@ line {} @@\n{}<<<<<<< target\n{}||||||| base\n{}=======\n{}>>>>>>> source\n{}",
                         whole.begin + 1, text_of(lines, {whole.begin - before, whole.begin}),
                         text_of(lines, target), text_of(base, on_base[i]), text_of(lines, source),
                         text_of(lines, {whole.end, whole.end + after}));
  }
  return text + report::md_block(shown, "text", 40'000);
}

std::string describe_history(const pick::Context& context, const Composition& work,
                             const git::Conflict& conflict, const git::Oid& fork) {
  const git::Objects& objects = context.repo.objects();
  const git::Commit commit = objects.commit(work.remaining.at(0));
  std::vector<Range> on_target;
  std::vector<Range> on_source;
  if (const auto texts = pick::read_texts(objects, conflict)) {
    const ContestedFile file(*texts);
    // Where a side has no lines, those next to the gap tell how it came about.
    const auto add = [](std::vector<Range>& ranges, Range range, size_t size) {
      if (range.empty())
        range = {range.begin - std::min<size_t>(range.begin, 1), std::min(range.end + 1, size)};
      if (!range.empty() && ranges.size() < 10) ranges.push_back(range);
    };
    for (const auto& region : file.regions) {
      add(on_target, region.target, file.target.size());
      add(on_source, region.base, file.base.size());
    }
  }
  if (objects.leaf(objects.tree_of(work.head), conflict.path) != conflict.target) on_target.clear();
  // The source may have the file under another name.
  std::string source_path = conflict.path;
  if (conflict.base && objects.leaf(objects.parent_tree(commit), conflict.path) != conflict.base) {
    for (const auto& change : objects.diff(objects.parent_tree(commit), commit.tree)) {
      if (change.before == conflict.base) source_path = change.path;
    }
  }
  return fmt::format("### {}\n\nOn the source, before this change:\n\n{}\nOn the target:\n\n{}",
                     report::md_code(conflict.path),
                     commit.parents.empty()
                         ? "None.\n"
                         : log_of(context.repo, fork, commit.parents[0], source_path, on_source),
                     log_of(context.repo, fork, work.head, conflict.path, on_target));
}

}  // namespace backhaul::repair
