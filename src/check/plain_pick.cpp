#include "check/plain_pick.hpp"

#include <fmt/format.h>

#include "git/merge.hpp"
#include "history/claims.hpp"
#include "model/change.hpp"
#include "pick/difference.hpp"
#include "pick/landing_order.hpp"

namespace backhaul::check {
namespace {

constexpr size_t max_sources = 100;

Changes sources_of(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, Check& check,
                   const git::Oid& before, const git::Oid& after) {
  Changes sources;
  request::ChangeReader reader(clone, &forge);
  size_t tried = 0;
  // Anyone can write anything there, so a source that cannot be read is no error.
  const auto add = [&](const std::string& name, const std::function<Changes()>& read) {
    if (++tried == max_sources + 1)
      check.warnings.push_back(fmt::format("only its first {} sources are compared", max_sources));
    try {
      if (tried <= max_sources) append(sources, read());
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::usage && error.kind() != ErrorKind::refused) throw;
      check.warnings.push_back(fmt::format("it cannot be compared with {}: {}", name, error.what()));
    }
  };
  for (const long number : history::claimed_pulls(check.pull)) {
    if (number == check.pull.number) continue;
    add(fmt::format("#{}", number), [&] { return reader.landed(reader.read_pulls({number})); });
  }
  // A person may have picked a squashed pull request's own commits; it must not count twice.
  const bool names_pulls = !sources.empty();
  for (const auto& id :
       clone.repo().run_for_ids({{"rev-list", "--reverse", after.hex(), "^" + before.hex()}})) {
    const git::Oids origins = origins_in(clone.objects().commit(id).message);
    if (origins.empty() || has(commits_of(sources), origins[0])) continue;
    add(origins[0].brief(), [&] {
      if (!clone.objects().has(origins[0]) && !forge.find_commit(origins[0].hex()))
        throw Error(ErrorKind::refused, "the repository has no such commit", "");
      const git::Oid tip = clone.origin().fetch_branch(clone.origin().source_name(policy.source));
      if (names_pulls && clone.origin().connect({origins[0], tip}) != origins[0]) return Changes();
      return Changes{reader.with_pull(reader.named_commits(origins[0].hex()).at(0))};
    });
  }
  pick::sort_by_landing(clone.repo(), clone.origin(), sources);
  return sources;
}

}  // namespace

void compare_with_sources(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, Check& check,
                          const git::Oid& before, const git::Oid& after) {
  check.sources = sources_of(clone, policy, forge, check, before, after);
  if (check.sources.empty()) return;
  const git::Objects& objects = clone.objects();
  const git::Oid start = objects.tree_of(before);
  git::Oid picked = start;
  std::set<std::string> conflicted;
  for (const auto& id : commits_of(check.sources)) {
    const git::Commit commit = objects.commit(id);
    const git::Oid parent = objects.parent_tree(commit);
    const git::Merge merge = git::merge_trees(clone.repo(), {parent, picked, commit.tree});
    for (const auto& conflict : merge.conflicts) conflicted.insert(conflict.path);
    picked = merge.tree;
  }

  const git::Oid made = objects.tree_of(after);
  Strings paths = objects.changed_paths(picked, made);
  // Where git leaves no markers, as when one side deleted the file, keeping what it left is a choice too.
  for (const auto& path : conflicted) add_once(paths, path);
  std::map<std::string, std::string> patches;
  for (auto& file : pick::compare_files(objects, {commits_of(check.sources), start, made}))
    patches[file.path] = std::move(file.patch);
  for (const auto& path : paths) {
    const auto original = objects.leaf(start, path);
    Difference difference{path, objects.leaf(made, path) == original     ? Departure::left_out
                                : conflicted.contains(path)              ? Departure::resolved
                                : objects.leaf(picked, path) == original ? Departure::added
                                                                         : Departure::changed};
    difference.patch = patches[path];
    check.differences.push_back(std::move(difference));
  }
}

}  // namespace backhaul::check
