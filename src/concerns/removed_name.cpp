#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "concerns/identifiers.hpp"
#include "concerns/name_search.hpp"

namespace backhaul::concerns {
namespace {

/// What the removed lines of one file defined and imported, each with the path of that file.
struct RemovedNames {
  NamePaths defined;
  NamePaths imported;
};

/// Only names that the source's file is rid of count: any others were moved or edited.
RemovedNames read_removed_names(const Picked& picked, const PickedFile& file, Language language) {
  static const Pattern go_package(R"re((\w+)"\s*$)re");
  static const Pattern method(R"(\b(?:def|fn)\s+$)");
  const std::string target = picked.text(file.target);
  const auto removed = added_lines(picked.text(file.result), target);
  if (removed.empty()) return {};
  const std::string code = without_comments_or_strings(target, language);
  auto lines = split_lines(code);
  lines.resize(removed.back() + 1);
  const auto raw_lines = split_lines(target);
  const auto statements = statements_of(lines);
  RemovedNames names;
  for (const size_t line : removed) {
    const bool imports = statements[line] == Statement::import;
    if (const auto found =
            imports && language == Language::go ? go_package.find(raw_lines[line]) : std::nullopt)
      names.imported.emplace((*found)[1], file.path);
    const bool at_margin = lines[line][0] != ' ' && lines[line][0] != '\t';
    for (const auto& identifier : identifiers_in(lines[line])) {
      if (imports && (language == Language::python || language == Language::javascript)) {
        if (!identifier.is_member() && !contains(identifier.after, "import") &&
            !identifier.after.starts_with(" as "))
          names.imported.emplace(identifier.name, file.path);
      } else if ((at_margin || method.matches(identifier.before)) && identifier.is_definition(language)) {
        names.defined.emplace(identifier.name, file.path);
      }
    }
  }
  if (names.defined.empty() && names.imported.empty()) return names;
  const std::string source = without_comments_or_strings(picked.text(file.source), language);
  strike_names_in(source, names.defined);
  strike_names_in(source, names.imported);
  return names;
}

/// Those of `imported` that `text` uses and does not get in another way.
NamePaths used_without_import(const std::string& text, Language language, const NamePaths& imported) {
  const std::string code = without_comments_or_strings(text, language);
  const auto lines = split_lines(code);
  const auto statements = statements_of(lines);
  NamePaths used;
  std::set<std::string_view> supplied;
  for (size_t line = 0; line < lines.size(); ++line) {
    for (const auto& identifier : identifiers_in(lines[line])) {
      const auto found = imported.find(identifier.name);
      if (found == imported.end() || identifier.is_member() || identifier.after.starts_with('=')) continue;
      if (statements[line] == Statement::import || is_bound(identifier, statements[line], language))
        supplied.insert(identifier.name);
      used.insert(*found);
    }
  }
  std::erase_if(used, [&](const auto& item) {
    return supplied.contains(item.first) || (language == Language::go && imports_package(text, item.first));
  });
  return used;
}

}  // namespace

Concerns check_removed_name(const Picked& picked) {
  const std::string& branch = picked.context.branch.name;
  const git::Oid tree = picked.objects.tree_of(picked.composition.head);
  Concerns concerns;
  std::map<Language, NamePaths> definitions;
  for (const auto& file : picked.files) {
    const Language language = language_of(file.path);
    if (!file.landed() || !file.target || !is_program(language)) continue;
    RemovedNames names = read_removed_names(picked, file, language);
    definitions[language].merge(names.defined);
    if (names.imported.empty()) continue;
    const std::string text = picked.text(picked.objects.leaf(tree, file.path));
    for (const auto& item : used_without_import(text, language, names.imported)) {
      concerns.push_back({ConcernKind::missing_name, file.path,
                          fmt::format("the change removes the import of `{}`, which {} still uses on {}",
                                      item.first, file.path, branch)});
    }
  }
  for (const auto& [language, removed] : definitions) {
    for (const auto& [name, path] : used_on_target_alone(picked, language, removed)) {
      concerns.push_back({ConcernKind::missing_name, path,
                          fmt::format("the change removes `{}` from {}, but {} still uses it on {}", name,
                                      removed.at(name), path, branch)});
    }
  }
  return concerns;
}

}  // namespace backhaul::concerns
