#include "history/trials.hpp"

#include "concerns/concerns.hpp"
#include "pick/inference.hpp"
#include "pick/path_rules.hpp"

namespace backhaul::history {

Trials::Trials(pick::Context context) : context_(std::move(context)) {
  for (const auto& step : context_.branch.steps.generate) {
    if (!step.run.empty()) append(context_.regenerated, step.outputs);
  }
}

const pick::Attempt& Trials::merge(const git::Oid& commit, const git::Oid& onto) {
  if (const auto known = merged_.find({commit, onto}); known != merged_.end()) return known->second;
  const git::Objects& objects = context_.repo.objects();
  const git::Commit read = objects.commit(commit);
  pick::Attempt attempt =
      pick::merge_by_rules(context_, {objects.parent_tree(read), objects.tree_of(onto), read.tree});
  return merged_[{commit, onto}] = std::move(attempt);
}

const pick::Attempt& Trials::pick(const git::Oid& commit, const git::Oid& onto) {
  if (const auto known = picked_.find({commit, onto}); known != picked_.end()) return known->second;
  pick::Attempt attempt = merge(commit, onto);
  if (context_.infer && !attempt.conflicts.empty()) {
    const git::Objects& objects = context_.repo.objects();
    const git::Commit read = objects.commit(commit);
    context_.base = onto;
    pick::follow_folders(context_, {objects.parent_tree(read), objects.tree_of(onto), read.tree}, attempt);
    pick::infer_conflicts(context_, read, objects.tree_of(onto), attempt);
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

Remainder remainder_of(Hash file, std::string_view target, std::string_view merged) {
  static const Pattern marker(R"(^(?:(<){7,} target|(\|){7,} |(=){7,}\r?\n|(>){7,} source))");
  std::string ours;
  std::string theirs;
  char part = '>';
  for (const auto line : split_lines(merged)) {
    if (contains("<|=>", line.substr(0, 1)) && (part != '>' || line[0] == '<') && marker.matches(line)) {
      part = line[0];
      continue;
    }
    if (part == '>' || part == '<') ours += line;
    if (part == '>' || part == '=') theirs += line;
  }
  return {lines_changed(file, target, ours), lines_changed(file, ours, theirs)};
}

}  // namespace backhaul::history
