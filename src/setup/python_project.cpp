#include "setup/python_project.hpp"

#include <map>
#include <set>

namespace backhaul::setup {
namespace {

/// The values in a TOML or INI file as they are written, by their section and key joined with a dot.
std::map<std::string, std::string> read_settings(const std::string& text) {
  static const Pattern heading(R"(^\[+([^\]]+)\])");
  static const Pattern key(R"(^([\w.-]+) *=(.*))");
  static const Pattern comment(R"((?:^|\s)[#;].*)");
  std::map<std::string, std::string> settings;
  std::string section;
  std::string current;
  for (const auto& whole : split(text, '\n')) {
    const std::string line = comment.replace(whole, "");
    if (const auto title = heading.find(line)) {
      current = (*title)[1];
      section = current + ".";
      settings[current];
    } else if (const auto found = key.find(trim(line))) {
      current = section + std::string((*found)[1]);
      settings[current] = (*found)[2];
    } else {
      settings[current] += " " + line;
    }
  }
  return settings;
}

Strings words_in_setting(const std::string& value) {
  static const Pattern word(R"([^\s"',\[\]]+)");
  Strings words;
  for (const auto& found : word.find_all(value)) words.emplace_back(found[0]);
  return words;
}

/// The key in a table of pyproject.toml that lists what the tests need; empty if there is none.
std::string list_for_tests(const std::string& toml, const std::string& table) {
  const auto settings = read_settings(toml);
  for (const char* name : {"test", "tests", "testing", "dev"}) {
    if (settings.contains(table + "." + name)) return name;
  }
  return "";
}

std::set<std::string> modules_imported_by(const ProjectFiles& files, const Strings& tests) {
  static const Pattern import(R"((?m)^\s*(?:from|import) +(\w+)|import(?:orskip|_module)\(['"](\w+))");
  std::set<std::string> names;
  for (const auto& path : tests) {
    const std::string text = files.text(path);
    for (const auto& found : import.find_all(text)) names.emplace(found[1].empty() ? found[2] : found[1]);
  }
  return names;
}

}  // namespace

PytestSettings read_pytest_settings(const ProjectFiles& files, const std::string& folder) {
  static const Pattern doctest_glob(R"(--doctest-glob[= ]['"]?([^\s'",]+))");
  static const std::vector<std::pair<const char*, std::string>> places{
      {"pytest.toml", "pytest"},         {"pytest.ini", "pytest"},
      {".pytest.ini", "pytest"},         {"pyproject.toml", "tool.pytest.ini_options"},
      {"pyproject.toml", "tool.pytest"}, {"tox.ini", "pytest"},
      {"setup.cfg", "tool:pytest"}};
  PytestSettings pytest;
  std::string options;
  for (const auto& [name, section] : places) {
    auto settings = read_settings(files.text(folder + name));
    if (!settings.contains(section)) continue;
    const std::string prefix = section + ".";
    pytest = {.is_configured = true,
              .file_names = words_in_setting(settings[prefix + "python_files"]),
              .test_paths = words_in_setting(settings[prefix + "testpaths"]),
              .skipped_folders = words_in_setting(settings[prefix + "norecursedirs"])};
    options = settings[prefix + "addopts"];
    break;
  }
  if (pytest.file_names.empty()) pytest.file_names = {"test_*.py", "*_test.py"};
  if (contains(options, "--doctest-modules")) pytest.file_names = {"*.py"};
  for (const auto& found : doctest_glob.find_all(options)) pytest.file_names.emplace_back(found[1]);
  return pytest;
}

std::vector<PythonPackage> find_python_packages(const ProjectFiles& files) {
  static const Pattern is_package(R"((?m)^\[(?:project|build-system|tool\.poetry)\]|\bsetup\()");
  static const Pattern compiled(
      R"(ext[-_]modules|cythonize|maturin|setuptools[-_]rust|scikit[-_]build|mesonpy)");
  static const Pattern needs_installing(
      R"(dependencies *= *\[\s*['"#]|dependencies\]|install_requires|dynamic *=|scripts\]|entry[-_]points|_scm)");
  std::vector<PythonPackage> packages;
  for (const auto& folder : files.plain_folders_with(R"(pyproject\.toml|setup\.py)")) {
    if (files.has_file(folder + "__init__.py") && !folder.empty()) continue;
    const std::string toml = files.text(folder + "pyproject.toml");
    const std::string all =
        join({toml, files.text(folder + "setup.py"), files.text(folder + "setup.cfg")}, "\n");
    const bool has_code = !files.matching(Pattern("^" + Pattern::escape(folder) + R"(.*\.py$)")).empty();
    if (!is_package.matches(all) || !has_code) continue;
    PythonPackage package{.folder = folder,
                          .extra = list_for_tests(toml, "project.optional-dependencies"),
                          .is_compiled = compiled.matches(all)};
    if (package.extra.empty()) package.extra = list_for_tests(all, "options.extras_require");
    if (package.extra.empty()) package.group = list_for_tests(toml, "dependency-groups");
    package.needs_installing = package.is_compiled || !package.extra.empty() || !package.group.empty() ||
                               needs_installing.matches(all);
    packages.push_back(package);
  }
  return packages;
}

Strings import_folders(const ProjectFiles& files, const std::vector<PythonPackage>& packages,
                       const Strings& tests) {
  static const Pattern package(R"(^(.*/)?(\w+)/__init__\.py$)");
  static const Pattern module(R"(^((?:.*/)?(?:src|lib|python)/)(\w+)(?:/.*)?\.py$)");
  const std::set<std::string> imported = modules_imported_by(files, tests);
  Strings folders;
  const auto add = [&](const std::string& folder) {
    if (is_plain_path(folder) && !is_beside_the_code(folder) && !files.has_file(folder + "__init__.py"))
      add_once(folders, folder);
  };
  for (const auto& path : files.paths()) {
    for (const auto& found : {module.find(path), package.find(path)}) {
      if (!found || !imported.contains(std::string((*found)[2]))) continue;
      // In the namespace `google`, google/cloud/logging is not the `logging` that a test imports.
      const std::string folder((*found)[1]);
      const Strings above = split(folder, '/');
      const auto is_namespace = [&](const auto& name) { return imported.contains(name); };
      const bool is_project =
          files.has_file(folder + "pyproject.toml") || files.has_file(folder + "setup.py");
      if (is_project || folder.ends_with("src/") || std::none_of(above.begin(), above.end(), is_namespace))
        add(folder);
    }
  }
  for (const auto& one : packages) {
    const bool has_src =
        !files.matching(Pattern("^" + Pattern::escape(one.folder) + R"(src/.*\.py$)")).empty();
    add(one.folder + (has_src && !files.has_file(one.folder + "src/__init__.py") ? "src/" : ""));
  }
  if (folders.empty()) folders.emplace_back();
  return folders;
}

}  // namespace backhaul::setup
