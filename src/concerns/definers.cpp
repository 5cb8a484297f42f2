#include "concerns/concerns.hpp"
#include "pick/line_history.hpp"
#include "syntax/code.hpp"

namespace backhaul::concerns {
namespace {

/// Each takes a walk through the history of a file, and one change usually brought several.
constexpr size_t most_names_traced = 20;

bool has_name(const git::Objects& objects, const std::optional<git::Entry>& entry,
              const MissingName& missing) {
  if (missing.is_file) return entry.has_value();
  const syntax::Code code(objects.content(entry), syntax::language_of(missing.defined_in));
  return std::ranges::any_of(code.mentions_of({missing.name}), [&](const syntax::Mention& mention) {
    return missing.scope.empty() || syntax::encloses(missing.scope, code.scope_of(mention.line));
  });
}

/// The file that `commit` moved the name from, if it did not write it anew.
std::optional<std::string> moved_from(const git::Objects& objects, const git::Oid& id,
                                      const MissingName& missing) {
  if (missing.is_file || missing.used_in == missing.defined_in) return std::nullopt;
  const git::Commit commit = objects.commit(id);
  auto changes = objects.diff(objects.parent_tree(commit), commit.tree);
  std::erase_if(changes, [&](const auto& change) {
    return &syntax::language_of(change.path) != &syntax::language_of(missing.defined_in);
  });
  objects.prefetch(changes);
  for (const auto& change : changes) {
    if (has_name(objects, change.before, missing) && !has_name(objects, change.after, missing))
      return change.path;
  }
  return std::nullopt;
}

}  // namespace

git::Oids find_definers(const pick::Context& context, const git::Oids& commits,
                        const std::vector<MissingName>& missing) {
  const auto fork = missing.empty() ? std::nullopt : context.origin.connect({context.base, commits.back()});
  if (!fork) return {};
  const git::Objects& objects = context.repo.objects();
  pick::LineHistory history(context.repo, *fork, commits);
  git::Oids definers;
  for (size_t i = 0; i < std::min(missing.size(), most_names_traced); ++i) {
    const auto has_it = [&](const std::optional<git::Entry>& entry) {
      return has_name(objects, entry, missing[i]);
    };
    auto definer = history.introduced(commits.back(), missing[i].defined_in, has_it);
    while (const auto path = definer ? moved_from(objects, *definer, missing[i]) : std::nullopt) {
      const auto earlier = history.introduced(*definer, *path, has_it);
      if (!earlier) break;
      definer = earlier;
    }
    if (definer && !has(commits, *definer)) add_once(definers, *definer);
  }
  return history.in_order(definers);
}

}  // namespace backhaul::concerns
