#include "release/unsettled.hpp"

#include <fmt/format.h>

#include "forge/failure.hpp"
#include "git/conflict_markers.hpp"
#include "git/range.hpp"
#include "history/divergence.hpp"

namespace backhaul::release {
namespace {

/// Where a port may have come from. A squash can lose its citations.
git::Oids possible_originals(git::Clone& clone, const policy::Policy& policy, const history::LogEntry& port) {
  git::Origin& origin = clone.origin();
  git::Oids commits;
  for (const auto& id : origins_in(port.message)) {
    // A cited commit may be gone from the remote.
    if (clone.is_online()) catch_failure([&] { origin.fetch({id}); });
    if (clone.objects().has(id)) commits.push_back(id);
  }
  for (const auto& name : policy.release_branches()) {
    const std::string branch = policy.target(name).branch;
    if (!origin.tip(branch)) continue;
    const git::Oid tip = origin.fetch_branch(branch);
    if (origin.connect({port.id(), tip}) != port.id()) commits.push_back(tip);
  }
  return commits;
}

/// The files in which a port added markers that `tree` still has.
Strings markers_left_by(git::Clone& clone, const policy::Policy& policy, const history::LogEntry& port,
                        const git::Oid& tree) {
  const git::Objects& objects = clone.objects();
  const git::Commit commit = objects.commit(port.id());
  std::vector<git::FileChange> files = objects.diff(objects.parent_tree(commit), commit.tree);
  objects.prefetch(files);
  Strings paths;
  for (const auto& file : files) {
    Strings earlier{objects.content(file.before)};
    if (!git::has_leftover_markers(file.path, objects.content(file.after), earlier)) continue;
    const auto text_in = [&](const git::Oid& other) {
      const auto entry = objects.leaf(other, file.path);
      objects.prefetch({git::FileChange{.after = entry}});
      return objects.content(entry);
    };
    // The original may have them on purpose, as a test of a merge tool does.
    for (const auto& id : possible_originals(clone, policy, port))
      earlier.push_back(text_in(objects.tree_of(id)));
    if (git::has_leftover_markers(file.path, text_in(tree), earlier)) paths.push_back(file.path);
  }
  return paths;
}

}  // namespace

void require_settled(git::Clone& clone, const policy::Policy& policy, const git::Oid& commit,
                     const git::Oids& previous) {
  static const Pattern port_title(R"((?i)^\W*(?:back|forward)[- ]?port)");
  git::Origin& origin = clone.origin();
  if (clone.is_online()) origin.fetch(previous);
  for (const auto& cut : history::find_cut(clone.repo(), origin,
                                           origin.fetch_branch(origin.source_name(policy.source)), commit)) {
    git::fetch_range(clone.repo(), origin, cut, previous);
    const history::Log log(clone.repo(), cut, previous);
    for (const auto& entry : log.entries) {
      if (origins_in(entry.message).empty() && !port_title.matches(entry.change.title)) continue;
      const Strings paths = markers_left_by(clone, policy, entry, clone.objects().tree_of(commit));
      if (paths.empty()) continue;
      throw Error(ErrorKind::refused,
                  fmt::format("{} left conflict markers in {}", entry.change.reference(), summarise(paths)),
                  "Remove them in a pull request, and run again.");
    }
  }
}

}  // namespace backhaul::release
