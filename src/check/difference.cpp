#include "check/difference.hpp"

#include <fmt/format.h>

#include "git/merge.hpp"
#include "history/claims.hpp"
#include "model/change.hpp"
#include "pick/landing_order.hpp"

namespace backhaul::check {
namespace {

constexpr size_t max_sources = 100;
constexpr size_t max_patches = 200;
constexpr size_t max_patch = 100'000;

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
      return reader.named_commits(origins[0].hex());
    });
  }
  pick::sort_by_landing(clone.repo(), clone.origin(), sources);
  return sources;
}

std::string hunks_between(const git::Repository& repo, const git::Oid& from, const git::Oid& to,
                          const std::string& path) {
  const std::string patch = repo.patch(from, to, path);
  static const Pattern header(R"(\Adiff --git .*\n|(?m)^index \w+\.\.\w+.*\n(?:--- .*\n\+\+\+ .*\n)?)");
  return header.replace(std::string(truncate(patch, max_patch)), "");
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
  // The source's edits to each path, as the trees before and after.
  std::map<std::string, std::vector<std::pair<git::Oid, git::Oid>>> edits;
  for (const auto& id : commits_of(check.sources)) {
    const git::Commit commit = objects.commit(id);
    const git::Oid parent = objects.parent_tree(commit);
    const git::Merge merge = git::merge_trees(clone.repo(), {parent, picked, commit.tree});
    for (const auto& conflict : merge.conflicts) conflicted.insert(conflict.path);
    for (const auto& path : objects.changed_paths(parent, commit.tree))
      edits[path].emplace_back(parent, commit.tree);
    picked = merge.tree;
  }

  const git::Oid made = objects.tree_of(after);
  Strings paths = objects.changed_paths(picked, made);
  // Where git leaves no markers, as when one side deleted the file, keeping what it left is a choice too.
  for (const auto& path : conflicted) add_once(paths, path);
  for (const auto& path : paths) {
    const auto original = objects.leaf(start, path);
    Difference difference{path, objects.leaf(made, path) == original     ? Departure::left_out
                                : conflicted.contains(path)              ? Departure::resolved
                                : objects.leaf(picked, path) == original ? Departure::added
                                                                         : Departure::changed};
    const bool is_as_left = objects.leaf(made, path) == objects.leaf(picked, path);
    if (check.differences.size() >= max_patches) {
      difference.patch = "(too many files differ to show them all)\n";
    } else if (difference.departure == Departure::left_out && edits.contains(path)) {
      for (const auto& [from, to] : edits[path])
        difference.patch += hunks_between(clone.repo(), from, to, path);
    } else if (difference.departure == Departure::left_out) {
      difference.patch = hunks_between(clone.repo(), start, picked, path);
    } else {
      difference.patch = hunks_between(clone.repo(), is_as_left ? start : picked, made, path);
    }
    check.differences.push_back(std::move(difference));
  }
}

}  // namespace backhaul::check
