#include "git/line_diff.hpp"

#include "git/libgit2.hpp"
#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace backhaul::git {
namespace {

std::string without_line_end(std::string_view line) {
  while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
  return std::string(line);
}

LineRange to_range(int start, int count) {
  const long first = count == 0 ? start : start - 1;
  return {first, first + count};
}

}  // namespace

std::map<std::string, long> ChangedLines::net() const {
  auto counts = added;
  for (const auto& [line, count] : removed) counts[line] -= count;
  std::erase_if(counts, [](const auto& item) { return item.second == 0; });
  return counts;
}

bool is_binary(std::string_view content) {
  return content.substr(0, 8000).find('\0') != std::string_view::npos;
}

std::vector<Hunk> diff_lines(std::string_view before, std::string_view after, Algorithm algorithm) {
  throw_if_interrupted();
  start_libgit2();
  git_diff_options options;
  check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION), "compare two files");
  options.context_lines = 0;
  options.flags = GIT_DIFF_FORCE_TEXT;
  if (algorithm != Algorithm::plain) options.flags |= GIT_DIFF_INDENT_HEURISTIC;
  if (algorithm == Algorithm::patience) options.flags |= GIT_DIFF_PATIENCE;
  const auto patch =
      acquire<git_patch_free>("compare two files", git_patch_from_buffers, before.data(), before.size(),
                              nullptr, after.data(), after.size(), nullptr, &options);
  std::vector<Hunk> hunks;
  for (size_t i = 0; i < git_patch_num_hunks(patch.get()); ++i) {
    const git_diff_hunk* hunk = nullptr;
    check(git_patch_get_hunk(&hunk, nullptr, patch.get(), i), "compare two files");
    hunks.push_back({to_range(hunk->old_start, hunk->old_lines), to_range(hunk->new_start, hunk->new_lines)});
  }
  return hunks;
}

ChangedLines changed_lines(std::string_view before, std::string_view after) {
  const auto old_lines = split_lines(before);
  const auto new_lines = split_lines(after);
  ChangedLines changed;
  for (const auto& hunk : diff_lines(before, after)) {
    for (long i = hunk.before.start; i < hunk.before.end; ++i)
      ++changed.removed[without_line_end(old_lines[i])];
    for (long i = hunk.after.start; i < hunk.after.end; ++i) ++changed.added[without_line_end(new_lines[i])];
  }
  return changed;
}

ChangedLines changed_lines_of_patch(std::string_view hunks) {
  ChangedLines changed;
  const size_t first = hunks.starts_with("@@") ? 0 : std::min(hunks.find("\n@@"), hunks.size());
  for (const auto line : split_lines(hunks.substr(first))) {
    if (line.starts_with('+')) ++changed.added[without_line_end(line.substr(1))];
    if (line.starts_with('-')) ++changed.removed[without_line_end(line.substr(1))];
  }
  return changed;
}

}  // namespace backhaul::git
