#include "pick/ladder.hpp"

#include "pick/path_rules.hpp"
#include "pick/presence.hpp"

namespace backhaul::pick {

Attempt apply_commit(const Context& context, const git::Commit& commit, const git::Oid& onto) {
  Attempt attempt = merge_by_rules(context, {context.repo.objects().parent_tree(commit), onto, commit.tree});
  // A change that the target took and then built on conflicts with its own later edits.
  if (!attempt.conflicts.empty() && history_has(context, commit)) return {onto};
  return attempt;
}

}  // namespace backhaul::pick
