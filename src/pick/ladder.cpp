#include "pick/ladder.hpp"

#include "pick/inference.hpp"
#include "pick/newer_backport.hpp"
#include "pick/path_rules.hpp"
#include "pick/presence.hpp"
#include "pick/rerere.hpp"

namespace backhaul::pick {

Attempt apply_commit(const Context& context, const git::Commit& commit, const git::Oid& onto) {
  const git::Sides sides{context.repo.objects().parent_tree(commit), onto, commit.tree};
  Attempt attempt = merge_by_rules(context, sides);
  if (attempt.conflicts.empty()) return attempt;
  // A change that the target took and then built on conflicts with its own later edits.
  if (history_has(context, commit)) return {onto};
  if (context.infer) follow_folders(context, sides, attempt);
  if (context.reuse) replay_rerere(context.repo, attempt);
  if (context.reuse) reuse_newer_backport(context, commit, onto, attempt);
  if (context.infer) infer_conflicts(context, commit, onto, attempt);
  return attempt;
}

}  // namespace backhaul::pick
