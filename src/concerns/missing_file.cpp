#include <fmt/format.h>

#include "concerns/checks.hpp"

namespace backhaul::concerns {
namespace {

/// A word of a new line that may stand for a file: a header, a module, a migration or a script.
struct Reference {
  std::string text;
  std::string used_in;
  std::string line;
  bool imported = false;
};

std::string last_part(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string folder_of(const std::string& path) {
  return contains(path, "/") ? path.substr(0, path.rfind('/')) : "";
}

bool ends_with_parts(const std::string& path, const std::string& parts) {
  return ("/" + path).ends_with("/" + parts);
}

/// The path by which a file is imported. Empty if it is not.
std::string module_of(const std::string& path) {
  return syntax::language_of(path).module.captured(path);
}

/// The name by which migrations refer to each other: the file's, or the hash that opens it.
Strings migration_names(const std::string& path) {
  static const Pattern numbered(R"(^\d{3,}_\w+$)");
  static const Pattern hashed(R"(^([0-9a-f]{8,})_\w*$)");
  const std::string module = fs::path(path).stem();
  Strings names;
  if (numbered.matches(module)) names.push_back(module);
  if (const auto found = hashed.find(module)) names.emplace_back((*found)[1]);
  return names;
}

bool refers_to(const Reference& reference, const std::string& path) {
  if (contains(last_part(reference.text), ".") && ends_with_parts(path, reference.text)) return true;
  if (has(migration_names(path), reference.text)) return true;
  if (!reference.imported || &syntax::language_of(path) != &syntax::language_of(reference.used_in))
    return false;
  const std::string module = module_of(path);
  if (module.empty()) return false;
  // Go's imports begin with the address of the repository.
  if (path.ends_with(".go")) {
    return contains(reference.text, ".") &&
           (module == "vendor/" + reference.text || ends_with_parts(reference.text, module));
  }
  const std::string parts = replace_all(reference.text, ".", "/");
  if (!ends_with_parts(module, parts)) return false;
  // One word could as well be a module of the standard library.
  const std::string folder = folder_of(module);
  return contains(parts, "/") || folder == folder_of(reference.used_in) ||
         has(Strings{"", "src", "lib"}, folder) || contains(reference.line, last_part(folder));
}

/// References by the last word of the file that they would name.
std::multimap<std::string, Reference> read_references(const Reviewed& backport) {
  static const Pattern word(R"(\w[\w./-]*\w)");
  static const Pattern file_or_migration(R"(\.[A-Za-z]\w*$|^\d{3,}_\w+$|^[0-9a-f]{8,}$)");
  std::multimap<std::string, Reference> references;
  std::set<std::pair<std::string, bool>> seen;
  for (const auto& file : backport.files) {
    if (!file.is_changed() || !file.language().is_code()) continue;
    const auto texts = backport.read(file);
    for (const size_t number : texts->added) {
      const std::string_view line = texts->result.lines()[number].substr(0, syntax::longest_line);
      const bool imported = texts->result.is_import(number);
      for (const auto& found : word.find_all(line)) {
        const std::string text(found[0]);
        const bool quoted =
            line.substr(0, found[0].data() - line.data()).find_first_of("\"'") != std::string_view::npos;
        if (!imported &&
            !((quoted || texts->language.kind == syntax::Kind::script) && file_or_migration.matches(text)))
          continue;
        if (!seen.emplace(text, imported).second) continue;
        const Reference reference{text, file.path, std::string(line), imported};
        references.emplace(last_part(text), reference);
        if (imported && contains(last_part(text), "."))
          references.emplace(text.substr(text.rfind('.') + 1), reference);
      }
    }
  }
  return references;
}

Strings names_for(const std::string& path) {
  Strings names = migration_names(path);
  add_once(names, last_part(path));
  add_once(names, last_part(module_of(path)));
  return names;
}

}  // namespace

Concerns check_missing_file(const Reviewed& backport, std::vector<MissingName>& missing) {
  const auto references = read_references(backport);
  if (references.empty()) return {};
  const auto for_each_reference_to = [&](const std::string& path, const auto& visit) {
    for (const auto& name : names_for(path)) {
      const auto range = references.equal_range(name);
      for (auto item = range.first; item != range.second; ++item) {
        if (refers_to(item->second, path)) visit(item->second);
      }
    }
  };
  std::map<std::string, MissingName> lacked;
  for (const auto& file : backport.search.differences()) {
    if (file.after) continue;
    for_each_reference_to(file.path, [&](const Reference& reference) {
      lacked.try_emplace(reference.text, MissingName{reference.text, reference.used_in, file.path, true});
    });
  }
  if (lacked.empty()) return {};
  // The target may keep such a file elsewhere.
  for (const auto& item : backport.objects.files(backport.result_tree))
    for_each_reference_to(item.first, [&](const Reference& reference) { lacked.erase(reference.text); });
  Concerns concerns;
  for (const auto& [name, file] : lacked) {
    missing.push_back(file);
    concerns.push_back(
        {ConcernKind::missing_name, file.used_in,
         fmt::format("{} now refers to `{}`, which is {} on {} and does not exist on {}", file.used_in, name,
                     file.defined_in, backport.context.source, backport.context.branch.name)});
  }
  return concerns;
}

}  // namespace backhaul::concerns
