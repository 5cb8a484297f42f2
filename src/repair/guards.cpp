#include "repair/guards.hpp"

#include <fmt/format.h>

#include "util/pattern.hpp"

namespace backhaul::repair {

bool Guards::protects(const std::string& path) const {
  // The folders themselves count too: a link in place of one would redirect all that is in it.
  static const Pattern forge_files(
      R"((?i)^\.(?:github|gitea|forgejo)(?:$|/backhaul\.ya?ml$|/(?:workflows|actions)(?:$|/)))");
  return forge_files.matches(path) || path == policy_file_ || any_matches(protected_, path);
}

git::Oid Guards::starting_tree(git::Objects& objects, const Composition& work) const {
  git::Edits deletions;
  for (const auto& conflict : work.conflicts) {
    if (leaves_out(conflict) && objects.leaf(work.marked_tree, conflict.path))
      deletions[conflict.path] = std::nullopt;
  }
  return deletions.empty() ? work.marked_tree : objects.edit_tree(work.marked_tree, deletions);
}

std::optional<std::string> Guards::refusal(const git::Objects& objects, const git::Oid& before,
                                           const git::Oid& after) const {
  Strings forbidden;
  for (const auto& change : objects.diff(before, after)) {
    if (protects(change.path)) forbidden.push_back(change.path);
    if (!change.before && change.after && !change.after->is_blob() &&
        objects.leaf(before, ".gitmodules") == objects.leaf(after, ".gitmodules"))
      return fmt::format("it left another git repository in {}", change.path);
  }
  if (forbidden.empty()) return std::nullopt;
  return fmt::format("it changed {}, which {} protected", summarise(forbidden),
                     forbidden.size() == 1 ? "is" : "are");
}

}  // namespace backhaul::repair
