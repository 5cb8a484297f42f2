#include "workspace/python_packages.hpp"

#include <fstream>

#include "util/paths.hpp"
#include "util/pattern.hpp"
#include "workspace/script_words.hpp"

namespace backhaul::workspace {
namespace {

std::optional<std::string> python_in_first_line(const fs::path& script) {
  static const Pattern shebang(R"(^#! ?(/\S*/python[\d.]*)\s)");
  std::error_code error;
  if (!fs::is_regular_file(script, error)) return std::nullopt;
  std::string start(256, '\0');
  std::ifstream(script).read(start.data(), std::ssize(start));
  const auto found = shebang.find(start);
  return found ? std::optional<std::string>((*found)[1]) : std::nullopt;
}

/// For an environment's own folder, its `bin`, or a file in that such as `activate`.
std::optional<std::string> python_of_environment(const fs::path& path) {
  for (const auto& prefix : {path, path.parent_path(), path.parent_path().parent_path()}) {
    if (path_exists(prefix / "pyvenv.cfg") || path_exists(prefix / "conda-meta"))
      return prefix / "bin/python";
  }
  return std::nullopt;
}

}  // namespace

Strings pythons_of(const std::string& script, const Environment& environment, const fs::path& directory) {
  static const Pattern python(R"((?:^|/)python[\d.]*$)");
  Strings pythons{"python3"};
  for (const auto& word : words_reached_from(script, environment, directory)) {
    const bool is_path = contains(word, "/");
    const fs::path path =
        is_path ? (directory / word).lexically_normal() : find_program(word, environment).value_or("");
    if (path.empty()) continue;
    if (python.matches(word)) {
      add_once(pythons, is_path ? path.string() : word);
    } else if (const auto own = python_of_environment(path); own && is_path) {
      add_once(pythons, *own);
    } else if (const auto named = python_in_first_line(path)) {
      add_once(pythons, *named);
    }
  }
  return pythons;
}

bool is_of_any_project(const fs::path& name) {
  static const Pattern names(
      R"(^(?:tests?|docs?|examples?|scripts|tools|build|setup\.py|conftest\.py|__pycache__|\..*)$)");
  return names.matches(name.native());
}

std::optional<fs::path> other_copy(const fs::path& project, const fs::path& import_folder,
                                   const std::vector<fs::path>& folders) {
  for (const auto& own : entries_of(project / import_folder)) {
    const bool is_module = own.extension() == ".py";
    if ((!is_module && !fs::is_directory(own)) || is_of_any_project(own.filename())) continue;
    for (const auto& folder : folders) {
      const fs::path other = folder / own.filename();
      if (!is_within(folder, project) && path_exists(is_module ? other : other / "__init__.py")) return other;
    }
  }
  return std::nullopt;
}

Strings package_folders_query(const std::string& python) {
  const std::string script =
      "import site\n"
      "user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []\n"
      "print('\\n'.join(user + site.getsitepackages()))";
  // Through the shell, so that a name is looked up among the programs that the step can see.
  return {"/bin/sh", "-c", R"(exec "$0" -B -c "$1")", python, script};
}

}  // namespace backhaul::workspace
