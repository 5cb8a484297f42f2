#include "concerns/checks.hpp"
#include "concerns/identifiers.hpp"
#include "concerns/name_search.hpp"

namespace backhaul::concerns {
namespace {

/// What the new lines in one language do with names.
struct NewNames {
  NamePaths used;
  std::set<std::string, std::less<>> known;  ///< Those that they define, or that the target's file had.
  std::vector<MissingName> lacked_by_file;
};

/// Those of `names` that the source's file imports or keeps to itself, so that no other file can supply them.
Strings supplied_by_file(const std::string& text, Language language, const NamePaths& names) {
  Strings supplied;
  const std::string code = without_comments_or_strings(text, language);
  const auto lines = split_lines(code);
  const auto statements = statements_of(lines);
  const bool needs_imports = language == Language::python || language == Language::javascript;
  for (size_t line = 0; line < lines.size(); ++line) {
    for (const auto& identifier : identifiers_in(lines[line])) {
      if (!names.contains(identifier.name) || identifier.is_member()) continue;
      const bool is_local = language != Language::script && identifier.name[0] >= 'a' &&
                            (lines[line][0] == ' ' || lines[line][0] == '\t') &&
                            !identifier.after.starts_with('(');
      if ((needs_imports && statements[line] == Statement::import) ||
          ((needs_imports || is_local) && is_bound(identifier, statements[line], language))) {
        add_once(supplied, std::string(identifier.name));
      }
    }
  }
  for (const auto& item : names) {
    if (language == Language::go && imports_package(text, item.first)) add_once(supplied, item.first);
  }
  return supplied;
}

void read_new_names(const Picked& picked, const PickedFile& file, Language language, NewNames& names) {
  const std::string target = picked.text(file.target);
  const std::string result = picked.text(file.result);
  const std::string code = without_comments_or_strings(result, language);
  const auto lines = split_lines(code);
  const auto statements = statements_of(lines);
  NamePaths used;
  NamePaths unqualified;
  std::set<std::string_view> supplied;
  for (const size_t line : added_lines(target, result)) {
    const bool imports = statements[line] == Statement::import;
    for (const auto& identifier : identifiers_in(lines[line])) {
      const bool bound = is_bound(identifier, statements[line], language);
      if (bound) names.known.emplace(identifier.name);
      if (bound || imports) supplied.insert(identifier.name);
      // The parts of a module's path are for the check on files.
      const bool is_path = imports && (identifier.is_member() || contains(identifier.after, "import") ||
                                       language == Language::c);
      if (identifier.name.size() < 2 || is_path) continue;
      used.emplace(identifier.name, file.path);
      const bool is_label = identifier.after.starts_with('=') ||
                            (language != Language::python && identifier.after.starts_with(':'));
      if (!identifier.is_member() && !is_label) unqualified.emplace(identifier.name, file.path);
    }
  }
  const std::string old_code = without_comments_or_strings(target, language);
  NamePaths fresh = used;
  strike_names_in(old_code, fresh);
  for (const auto& item : used) {
    if (!fresh.contains(item.first)) names.known.insert(item.first);
  }
  std::erase_if(unqualified, [&](const auto& item) {
    return !fresh.contains(item.first) || supplied.contains(item.first) ||
           (language == Language::go && imports_package(result, item.first));
  });
  names.used.merge(fresh);
  if (unqualified.empty() || !file.was_merged() || contains(old_code, "import *")) return;
  for (const auto& name : supplied_by_file(picked.text(file.base), language, unqualified))
    names.lacked_by_file.push_back({name, file.path, file.source_path});
}

}  // namespace

std::vector<MissingName> check_missing_name(const Picked& picked) {
  std::map<Language, NewNames> languages;
  for (const auto& file : picked.files) {
    const Language language = language_of(file.path);
    if (file.landed() && file.result && is_program(language))
      read_new_names(picked, file, language, languages[language]);
  }
  std::vector<MissingName> missing;
  for (auto& item : languages) {
    NewNames& names = item.second;
    std::erase_if(names.used, [&](const auto& use) { return names.known.contains(use.first); });
    const NamePaths defined = defined_on_source_alone(picked, item.first, names.used);
    for (const auto& [name, path] : defined) missing.push_back({name, names.used.at(name), path});
    // Such a name can need both its definition and the line that imports it.
    append(missing, names.lacked_by_file);
  }
  return missing;
}

}  // namespace backhaul::concerns
