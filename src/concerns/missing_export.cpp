#include "concerns/checks.hpp"
#include "concerns/identifiers.hpp"
#include "concerns/name_search.hpp"

namespace backhaul::concerns {
namespace {

/// The names that the new lines of a Python file import with `from`, by the end of their module's path.
std::map<std::string, NamePaths> imported_from_modules(const Picked& picked, const PickedFile& file) {
  static const Pattern from(R"(^\s*from\s+(\.*)([\w.]+)\s+import\b)");
  const std::string result = picked.text(file.result);
  const auto added = added_lines(picked.text(file.target), result);
  if (added.empty()) return {};
  const std::string code = without_comments_or_strings(result, Language::python);
  auto lines = split_lines(code);
  lines.resize(added.back() + 1);
  const auto statements = statements_of(lines);
  std::map<std::string, NamePaths> modules;
  for (const size_t line : added) {
    if (statements[line] != Statement::import) continue;
    size_t first = line;
    while (first > 0 && !contains(lines[first], "import ") && statements[first - 1] == Statement::import)
      --first;
    const auto head = from.find(lines[first]);
    if (!head) continue;
    fs::path folder = (*head)[1].empty() ? "" : file.source_path;
    for (size_t dot = 0; dot < (*head)[1].size(); ++dot) folder = folder.parent_path();
    const std::string module = (folder / replace_all(std::string((*head)[2]), ".", "/")).string();
    for (const auto& identifier : identifiers_in(lines[line].substr(first == line ? (*head)[0].size() : 0))) {
      if (!identifier.before.ends_with(" as ")) modules[module].emplace(identifier.name, file.path);
    }
  }
  return modules;
}

bool is_module(const std::string& path, const std::string& module) {
  const auto is_named = [&](const std::string& name) {
    // One word alone could as well be a module of the standard library.
    return path == name || (contains(module, "/") && path.ends_with("/" + name));
  };
  return is_named(module + ".py") || is_named(module + "/__init__.py");
}

void find_missing_exports(const Picked& picked, const git::FileChange& module, NamePaths names,
                          std::vector<MissingName>& missing) {
  const std::string code = without_comments(picked.text(module.after), Language::python);
  if (contains(code, "import *") || contains(code, "\ndef __getattr__")) return;
  strike_names_in(code, names);
  if (names.empty()) return;
  NamePaths not_on_source = names;
  strike_names_in(without_comments_or_strings(picked.text(module.before), Language::python), not_on_source);
  for (const auto& [name, used_in] : names) {
    if (!not_on_source.contains(name)) missing.push_back({name, used_in, module.path});
  }
}

}  // namespace

std::vector<MissingName> check_missing_export(const Picked& picked) {
  std::vector<MissingName> missing;
  for (const auto& file : picked.files) {
    if (!file.landed() || !file.result || !file.path.ends_with(".py")) continue;
    for (const auto& [module, names] : imported_from_modules(picked, file)) {
      for (const auto& other : picked.differences()) {
        if (other.before && other.after && is_module(other.path, module))
          find_missing_exports(picked, other, names, missing);
      }
    }
  }
  return missing;
}

}  // namespace backhaul::concerns
