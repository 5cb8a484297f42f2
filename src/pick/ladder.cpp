#include "pick/ladder.hpp"

#include <fmt/format.h>

#include "pick/inference.hpp"
#include "pick/newer_backport.hpp"
#include "pick/path_rules.hpp"
#include "pick/presence.hpp"
#include "pick/rerere.hpp"

namespace backhaul::pick {
namespace {

/// The holder may have taken only a part of the commit, so leaving it out is never silent.
Attempt leave_to_holder(const Context& context, const git::Commit& commit, const git::Oid& holder,
                        const git::Oid& onto, const std::vector<git::Conflict>& conflicts) {
  const std::string why = holder == commit.id ? fmt::format("it is in the history of {}", context.branch.name)
                                              : fmt::format("{} on {} says it was picked from it",
                                                            holder.brief(), context.branch.name);
  const std::string detail = fmt::format("{} conflicts and was left out, because {}", commit.id.brief(), why);
  Attempt attempt{onto};
  for (const auto& conflict : conflicts)
    attempt.resolutions.push_back({conflict.path, Rule::already_picked, true, detail});
  return attempt;
}

}  // namespace

Attempt apply_commit(const Context& context, const git::Commit& commit, const git::Oid& onto) {
  const git::Sides sides{context.repo.objects().parent_tree(commit), onto, commit.tree};
  Attempt attempt = merge_by_rules(context, sides);
  if (attempt.conflicts.empty()) return attempt;
  // A change that the target took and then built on conflicts with its own later edits.
  if (const auto holder = find_holder(context, context.base, commit))
    return leave_to_holder(context, commit, *holder, onto, attempt.conflicts);
  if (context.infer) follow_folders(context, sides, attempt);
  // An earlier resolution that leaves nothing of the commit would pass for the target having it.
  const auto reuse = [&](const auto& rung) {
    Attempt reused = attempt;
    rung(reused);
    if (reused.tree != onto) attempt = std::move(reused);
  };
  if (context.reuse) {
    reuse([&](Attempt& reused) { replay_rerere(context.repo, reused); });
    reuse([&](Attempt& reused) { reuse_newer_backport(context, commit, onto, reused); });
  }
  if (context.infer) infer_conflicts(context, commit, onto, attempt);
  return attempt;
}

}  // namespace backhaul::pick
