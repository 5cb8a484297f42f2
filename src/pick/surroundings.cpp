#include "pick/surroundings.hpp"

#include "pick/file_texts.hpp"
#include "textmerge/compare.hpp"

namespace backhaul::pick {
namespace {

using LineSet = std::unordered_set<std::string_view>;

/// How many of `lines` the target's side of a file has and the source's side does not.
/// If the target's side has fewer than `fewest`, the source's is not read and the answer is 0.
size_t count_on_target_alone(const git::Objects& objects, const git::FileChange& file, const LineSet& lines,
                             size_t fewest = 1) {
  // A clone may lack large files that have nothing to do with the change.
  const auto is_missing = [&](const auto& side) { return side && side->is_blob() && !objects.has(side->id); };
  if (is_missing(file.after)) return 0;
  const std::string text = read_text(objects, file.after).value_or("");
  LineSet found;
  for (const auto line : split_lines(text)) {
    if (lines.contains(trim(line))) found.insert(trim(line));
  }
  if (found.size() < fewest || is_missing(file.before)) return 0;
  const std::string on_source = objects.content(file.before);
  for (const auto line : split_lines(on_source)) found.erase(trim(line));
  return found.size();
}

}  // namespace

Surroundings::Surroundings(const Context& context, const git::Commit& commit, const git::Oid& onto)
    : context_(context),
      objects_(context.repo.objects()),
      commit_(commit.id),
      sides_{objects_.parent_tree(commit), onto, commit.tree},
      search_(objects_, sides_.base, onto, onto) {}

std::optional<git::Entry> Surroundings::at_merge_base(const std::string& path) {
  if (!merge_base_tree_) {
    const auto fork = context_.origin.connect({context_.base, commit_});
    merge_base_tree_ = fork ? objects_.tree_of(*fork) : git::Objects::empty_tree();
  }
  return objects_.leaf(*merge_base_tree_, path);
}

std::optional<std::string> Surroundings::check_names(const std::string& path, const syntax::NameSet& names) {
  try {
    // Most names are found next door, which saves reading the whole tree.
    const syntax::NameSet absent = search_.absent_next_door(names, path);
    if (!absent.empty() && !may_search())
      return "too many files conflict to check that the target has every name that the result would use";
    const NamePaths missing = search_.on_source_alone(absent, path);
    if (missing.empty()) return std::nullopt;
    return "the result uses `" + missing.begin()->first + "`, which the target lacks";
  } catch (const Error& error) {
    return std::string("the names that it uses could not be checked: ") + error.what();
  }
}

std::optional<std::string> Surroundings::file_with_code(const std::string& path, std::string_view code) {
  constexpr size_t fewest_lines = 3;
  LineSet lines = textmerge::distinctive_lines(code);
  // A list of short entries has nothing better to go by.
  if (lines.size() < fewest_lines) lines = textmerge::distinctive_lines(code, 1);
  if (lines.size() < fewest_lines || !may_search()) return std::nullopt;
  std::vector<git::FileChange> files = search_.differences();
  std::erase_if(files, [&](const git::FileChange& file) {
    return !file.after || file.path == path || fs::path(file.path).extension() != fs::path(path).extension();
  });
  objects_.prefetch(files);
  const size_t needed = std::max(fewest_lines, (lines.size() + 2) / 3);
  std::optional<std::string> home;
  size_t best = 0;
  size_t second = 0;
  for (const auto& file : files) {
    // A file with less than half of what is needed can neither win nor cast doubt on the winner.
    const size_t count = count_on_target_alone(objects_, file, lines, (needed + 1) / 2);
    second = std::max(second, std::min(best, count));
    if (count > best) home = file.path;
    best = std::max(best, count);
  }
  return best >= needed && best > 2 * second ? home : std::nullopt;
}

std::optional<std::string> Surroundings::second_copy(const std::string& path, std::string_view before,
                                                     std::string_view after) {
  const std::string name = "/" + fs::path(path).filename().string();
  std::vector<git::FileChange> files;
  std::copy_if(search_.differences().begin(), search_.differences().end(), std::back_inserter(files),
               [&](const git::FileChange& file) {
                 return file.path != path && ("/" + file.path).ends_with(name) &&
                        objects_.leaf(sides_.source, file.path) == file.before;
               });
  if (files.empty()) return std::nullopt;
  LineSet replaced = textmerge::distinctive_lines(before);
  for (const auto line : textmerge::distinctive_lines(after)) replaced.erase(line);
  if (replaced.empty()) return std::nullopt;
  objects_.prefetch(files);
  for (const auto& file : files) {
    if (count_on_target_alone(objects_, file, replaced) > 0) return file.path;
  }
  return std::nullopt;
}

}  // namespace backhaul::pick
