#include "pick/ladder.hpp"

#include <fmt/format.h>

#include "pick/inference.hpp"
#include "pick/newer_backport.hpp"
#include "pick/path_rules.hpp"
#include "pick/rerere.hpp"

namespace backhaul::pick {
namespace {

/// History may be wrong about an adapted backport, so leaving a commit out is never silent.
Attempt leave_out_as_picked(const Context& context, const git::Commit& commit, const git::Oid& onto,
                            const Attempt& made) {
  const git::Oid& backport = context.backported.at(commit.id);
  const std::string why = backport == commit.id
                              ? fmt::format("it is in the history of {}", context.branch.name)
                              : fmt::format("{} has it in {}", context.branch.name, backport.brief());
  const std::string detail = fmt::format("{} was left out, because {}", commit.id.brief(), why);
  Strings paths;
  for (const auto& conflict : made.conflicts) paths.push_back(conflict.path);
  if (paths.empty()) paths = context.repo.objects().changed_paths(onto, made.tree);
  Attempt attempt{onto};
  for (const auto& path : paths) attempt.resolutions.push_back({path, Rule::already_picked, true, detail});
  return attempt;
}

}  // namespace

Attempt apply_commit(const Context& context, const git::Commit& commit, const git::Oid& onto) {
  const git::Sides sides{context.repo.objects().parent_tree(commit), onto, commit.tree};
  Attempt attempt = merge_by_rules(context, sides);
  const bool conflicts = !attempt.conflicts.empty();
  // A change that the target has may conflict with later edits to it, or apply again in another place.
  if (context.backported.contains(commit.id) && (conflicts || attempt.tree != onto))
    return leave_out_as_picked(context, commit, onto, attempt);
  if (!conflicts) return attempt;
  if (context.infer) follow_folders(context, sides, attempt);
  // An earlier resolution that leaves nothing of the commit would pass for the target having it.
  const auto reuse = [&](const auto& rung) {
    Attempt reused = attempt;
    rung(reused);
    if (reused.tree != onto) attempt = std::move(reused);
  };
  if (context.reuse) {
    reuse([&](Attempt& reused) { replay_rerere(context, reused); });
    reuse([&](Attempt& reused) { reuse_newer_backport(context, commit, onto, reused); });
  }
  if (context.infer) infer_conflicts(context, commit, onto, attempt);
  return attempt;
}

}  // namespace backhaul::pick
