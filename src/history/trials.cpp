#include "history/trials.hpp"

#include "concerns/concerns.hpp"
#include "git/line_diff.hpp"
#include "pick/inference.hpp"
#include "pick/path_rules.hpp"
#include "textmerge/regions.hpp"

namespace backhaul::history {

Trials::Trials(pick::Context context) : context_(std::move(context)) {
  for (const auto& step : context_.branch.steps.generate) {
    if (!step.run.empty()) append(context_.regenerated, step.outputs);
  }
}

const pick::Attempt& Trials::pick(const git::Oid& commit, const git::Oid& onto) {
  if (const auto known = picked_.find({commit, onto}); known != picked_.end()) return known->second;
  const git::Objects& objects = context_.repo.objects();
  const git::Commit read = objects.commit(commit);
  const git::Sides sides{objects.parent_tree(read), objects.tree_of(onto), read.tree};
  context_.base = onto;
  pick::Attempt attempt = pick::merge_by_rules(context_, sides);
  if (context_.infer && !attempt.conflicts.empty()) {
    pick::follow_folders(context_, sides, attempt);
    pick::infer_conflicts(context_, read, sides.target, attempt);
  }
  return picked_[{commit, onto}] = std::move(attempt);
}

bool Trials::drops_substance(const git::Oid& commit, const git::Oid& onto) {
  const pick::Attempt& attempt = pick(commit, onto);
  if (!attempt.conflicts.empty()) return false;
  git::Objects& objects = context_.repo.objects();
  const git::Oid head =
      attempt.tree == objects.tree_of(onto) ? onto : objects.write_carrier(attempt.tree, {onto}, "trial");
  context_.base = onto;
  return !concerns::find_dropped(context_, {commit},
                                 {.head = head, .resolutions = attempt.resolutions, .held = attempt.held})
              .empty();
}

Remainder remainder_of(Hash file, std::string_view base, std::string_view target, std::string_view source) {
  const auto hunks_to = [&](std::string_view text) {
    const auto range = [](const git::LineRange& lines) {
      return textmerge::Range{static_cast<size_t>(lines.start), static_cast<size_t>(lines.end)};
    };
    textmerge::Hunks hunks;
    for (const auto& hunk : git::diff_lines(base, text))
      hunks.push_back({range(hunk.before), range(hunk.after)});
    return hunks;
  };
  const auto part = [](const std::vector<std::string_view>& lines, size_t begin, size_t end) {
    return begin == end ? std::string_view() : std::string_view(lines[begin].begin(), lines[end - 1].end());
  };
  const auto target_lines = split_lines(target);
  const auto source_lines = split_lines(source);
  std::string ours;
  std::string theirs;
  size_t done = 0;
  for (const auto& region : textmerge::group(hunks_to(target), hunks_to(source), textmerge::Contact::touch)) {
    if (region.by_source.empty()) continue;
    const std::string_view same =
        part(target_lines, std::exchange(done, region.target.end), region.target.begin);
    const std::string_view wanted = part(source_lines, region.source.begin, region.source.end);
    ours.append(same).append(region.conflicting() ? part(target_lines, region.target.begin, done) : wanted);
    theirs.append(same).append(wanted);
  }
  for (std::string* text : {&ours, &theirs}) text->append(part(target_lines, done, target_lines.size()));
  return {lines_changed(file, target, ours), lines_changed(file, ours, theirs), ours != theirs};
}

}  // namespace backhaul::history
