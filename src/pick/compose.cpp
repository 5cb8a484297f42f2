#include "pick/compose.hpp"

#include "git/commit.hpp"
#include "model/change.hpp"
#include "model/repair.hpp"
#include "pick/ladder.hpp"

namespace backhaul::pick {
namespace {

std::string tree_trailer(const git::Oid& tree) {
  return "Backhaul-Tree: " + tree.hex();
}

std::string picked_message(const git::Commit& commit) {
  return git::add_trailer(commit.message, origin_line(commit.id));
}

void commit_pick(const Context& context, Composition& composition, const git::Commit& commit,
                 const git::Oid& tree, bool repaired, const std::string& note = "") {
  std::string message = picked_message(commit);
  // The last paragraph holds the trailers, which have to stay last.
  if (!note.empty()) message.insert(message.rfind("\n\n"), "\n\n" + note);
  if (repaired)
    message = git::add_trailer(git::add_trailer(message, repair_trailer(commit.id)), tree_trailer(tree));
  composition.head =
      git::write_commit(context.repo, {tree, composition.head, message, commit.author, composition.signoff});
}

bool is_own_pick(Context context, const git::Commit& commit, const git::Oids& sources) {
  const git::Objects& objects = context.repo.objects();
  const git::Oids origins = origins_in(commit.message);
  if (origins.empty() || !has(sources, origins.back())) return false;
  const git::Commit source = objects.commit(origins.back());
  if (!commit.message.starts_with(picked_message(source))) return false;
  context.base = commit.parents[0];
  context.holder_of = nullptr;  // That speaks of the target as it is now.
  const auto gives_it = [&] {
    return apply_commit(context, source, objects.parent_tree(commit)).tree == commit.tree;
  };
  if (gives_it()) return true;
  // It may have been made while generators were off.
  context.regenerated.clear();
  return gives_it();
}

}  // namespace

void compose(const Context& context, Composition& composition) {
  const git::Objects& objects = context.repo.objects();
  for (; !composition.remaining.empty(); composition.remaining.erase(composition.remaining.begin())) {
    const git::Commit commit = objects.commit(composition.remaining.front());
    const git::Oid onto = objects.tree_of(composition.head);
    Attempt attempt = apply_commit(context, commit, onto);
    append(composition.resolutions, attempt.resolutions);
    for (const auto& path : attempt.held) add_once(composition.held, path);
    if (!attempt.conflicts.empty()) {
      composition.conflicts = std::move(attempt.conflicts);
      composition.marked_tree = attempt.tree;
      return;
    }
    // A commit of generated files alone stays, empty, to say where their regeneration came from.
    if (attempt.tree != onto || !attempt.held.empty())
      commit_pick(context, composition, commit, attempt.tree, has_repair(attempt.resolutions));
  }
}

void resume(const Context& context, Composition& composition, const git::Oid& tree, Rule rule,
            const std::string& note) {
  const git::Objects& objects = context.repo.objects();
  if (tree != objects.tree_of(composition.head))
    commit_pick(context, composition, objects.commit(composition.remaining.at(0)), tree, rule == Rule::repair,
                note);
  composition.remaining.erase(composition.remaining.begin());
  composition.conflicts.clear();
  compose(context, composition);
}

std::string repair_trailer(const git::Oid& source) {
  return "Backhaul-Repair: " + source.hex();
}

bool is_repair(const git::Commit& commit) {
  static const Pattern trailer("(?m)^Backhaul-Repair: [0-9a-f]{40}$");
  return trailer.matches(commit.message);
}

bool is_own_work(const git::Commit& commit) {
  return contains(commit.message, tree_trailer(commit.tree));
}

git::Oid commit_own_work(const git::Repository& repo, const git::Oid& parent, const git::Oid& tree,
                         const std::string& message, bool signoff) {
  return git::write_commit(repo, {.tree = tree,
                                  .parent = parent,
                                  .message = git::add_trailer(message, tree_trailer(tree)),
                                  .signoff = signoff});
}

bool is_reproducible(const Context& context, const git::Oid& tip, const git::Oids& sources) {
  if (!context.origin.connect({context.base, tip})) return false;
  const git::Oids commits = context.repo.run_for_ids({{"rev-list", tip.hex(), "^" + context.base.hex()}});
  return std::all_of(commits.begin(), commits.end(), [&](const git::Oid& id) {
    const git::Commit commit = context.repo.objects().commit(id);
    return commit.parents.size() == 1 && (is_own_work(commit) || is_own_pick(context, commit, sources));
  });
}

}  // namespace backhaul::pick
