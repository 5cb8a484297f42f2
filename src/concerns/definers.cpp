#include "concerns/concerns.hpp"
#include "concerns/name_search.hpp"
#include "concerns/outline.hpp"
#include "pick/line_history.hpp"

namespace backhaul::concerns {
namespace {

/// Each takes a walk through the history of a file, and one change usually brought several.
constexpr size_t most_names_traced = 20;

/// The lines of `text` that are in `scope`.
std::string text_of_scope(const std::string& text, Language language, const Scope& scope) {
  if (scope.empty()) return text;
  const Outline outline(text, language);
  std::string part;
  for (const auto& line : outline.lines()) {
    if (encloses(scope, *line.scope)) part.append(line.text).push_back('\n');
  }
  return part;
}

bool has_name(const git::Objects& objects, const std::optional<git::Entry>& entry,
              const MissingName& missing) {
  if (missing.is_file) return entry.has_value();
  NamePaths unseen{{missing.name, ""}};
  const Language language = language_of(missing.defined_in);
  // Go names an import in a string.
  const bool may_be_quoted = language == Language::go && missing.used_in == missing.defined_in;
  const auto code_of = may_be_quoted ? without_comments : without_comments_or_strings;
  strike_names_in(code_of(text_of_scope(objects.content(entry), language, missing.scope), language), unseen);
  return unseen.empty();
}

/// The file that `commit` moved the name from, if it did not write it anew.
std::optional<std::string> moved_from(const git::Objects& objects, const git::Oid& id,
                                      const MissingName& missing) {
  if (missing.is_file || missing.used_in == missing.defined_in) return std::nullopt;
  const git::Commit commit = objects.commit(id);
  auto changes = objects.diff(objects.parent_tree(commit), commit.tree);
  std::erase_if(changes, [&](const auto& change) {
    return language_of(change.path) != language_of(missing.defined_in);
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
