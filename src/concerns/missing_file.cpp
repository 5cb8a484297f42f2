#include "concerns/checks.hpp"
#include "concerns/identifiers.hpp"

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

/// The path by which a file is imported: without its ending, or its folder's if it stands for that.
std::string module_of(const std::string& path) {
  const std::string module = fs::path(path).replace_extension().string();
  return path.ends_with(".go") || has(Strings{"__init__", "index", "mod"}, last_part(module))
             ? folder_of(path)
             : module;
}

/// The name by which migrations refer to each other: the file's, or the hash that opens it.
Strings migration_names(const std::string& path) {
  static const Pattern numbered(R"(^\d{3,}_\w+$)");
  static const Pattern hashed(R"(^([0-9a-f]{8,})_\w*$)");
  const std::string module = last_part(module_of(path));
  Strings names;
  if (numbered.matches(module)) names.push_back(module);
  if (const auto found = hashed.find(module)) names.emplace_back((*found)[1]);
  return names;
}

bool refers_to(const Reference& reference, const std::string& path) {
  if (contains(last_part(reference.text), ".") && ends_with_parts(path, reference.text)) return true;
  if (has(migration_names(path), reference.text)) return true;
  if (!reference.imported || language_of(path) != language_of(reference.used_in)) return false;
  const std::string module = module_of(path);
  // Go's imports begin with the address of the repository.
  if (path.ends_with(".go")) {
    return !module.empty() && contains(reference.text, ".") &&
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
std::multimap<std::string, Reference> read_references(const Picked& picked) {
  static const Pattern word(R"(\w[\w./-]*\w)");
  static const Pattern file_or_migration(R"(\.[A-Za-z]\w*$|^\d{3,}_\w+$|^[0-9a-f]{8,}$)");
  std::multimap<std::string, Reference> references;
  std::set<std::pair<std::string, bool>> seen;
  for (const auto& file : picked.files) {
    const Language language = language_of(file.path);
    if (!file.landed() || !file.result || !is_program(language)) continue;
    const std::string target = picked.text(file.target);
    const std::string result = picked.text(file.result);
    const std::string code = without_comments(result, language);
    const auto lines = split_lines(code);
    const auto statements = statements_of(lines);
    for (const size_t number : added_lines(target, result)) {
      const std::string_view line = lines[number].substr(0, 300);
      const bool imported = statements[number] == Statement::import;
      for (const auto& found : word.find_all(line)) {
        const std::string text(found[0]);
        const std::string_view before = identifier_at(line, found[0]).before;
        const bool quoted = before.find_first_of("\"'") != std::string_view::npos;
        if (!imported && !((quoted || language == Language::script) && file_or_migration.matches(text)))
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

std::vector<MissingName> check_missing_file(const Picked& picked) {
  const auto references = read_references(picked);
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
  for (const auto& file : picked.differences()) {
    if (file.after) continue;
    for_each_reference_to(file.path, [&](const Reference& reference) {
      lacked.try_emplace(reference.text, MissingName{reference.text, reference.used_in, file.path, true});
    });
  }
  if (lacked.empty()) return {};
  // The target may keep such a file elsewhere.
  for (const auto& item : picked.objects.files(picked.objects.tree_of(picked.composition.head)))
    for_each_reference_to(item.first, [&](const Reference& reference) { lacked.erase(reference.text); });
  std::vector<MissingName> missing;
  missing.reserve(lacked.size());
  for (auto& item : lacked) missing.push_back(std::move(item.second));
  return missing;
}

}  // namespace backhaul::concerns
