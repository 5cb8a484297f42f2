#include "setup/projects.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "util/pattern.hpp"

namespace backhaul::setup {
namespace {

/// How one kind of project is built and tested. Each command is a list of lines.
struct Recipe {
  std::string kind;
  std::string program;  ///< The one that the sandbox must show.
  Strings setup;        ///< What each command starts with.
  Strings build;
  std::string test_files;  ///< Globs, in YAML.
  std::string own_tests;
  std::string all_tests;  ///< Empty if the project has none.
};

bool any_path_matches(const Strings& paths, const char* expression) {
  const Pattern pattern(expression);
  return std::any_of(paths.begin(), paths.end(), [&](const auto& path) { return pattern.matches(path); });
}

/// The key in a table of pyproject.toml that lists what the tests need; empty if there is none.
std::string list_for_tests(const std::string& toml, const std::string& table) {
  static const Pattern heading(R"(^\[+([^\]]+)\])");
  static const Pattern key(R"(^([\w.-]+) *=)");
  Strings keys;
  std::string prefix;
  for (const auto& line : split(toml, '\n')) {
    if (const auto found = heading.find(line)) prefix = std::string((*found)[1]) + ".";
    if (const auto found = key.find(trim(line))) keys.push_back(prefix + std::string((*found)[1]));
  }
  for (const char* name : {"test", "tests", "testing", "dev"}) {
    if (has(keys, table + "." + name)) return name;
  }
  return "";
}

/// What pip must install for the tests. Nothing for plain Python without dependencies.
Strings pip_arguments(const git::Repository& repo, const Strings& paths) {
  static const Pattern needs_installing(
      R"(dependencies *= *\[\s*['"#]|dependencies\]|install_requires|ext_modules|dynamic *=|maturin|scikit|meson)");
  static const Pattern requirements(R"(^(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|tests?))?\.txt$)");
  const std::string toml = read_if_present(repo.top() / "pyproject.toml");
  const std::string project =
      toml + read_if_present(repo.top() / "setup.py") + read_if_present(repo.top() / "setup.cfg");
  Strings arguments;
  const std::string extra = list_for_tests(toml, "project.optional-dependencies");
  const std::string group = extra.empty() ? list_for_tests(toml, "dependency-groups") : "";
  if (!extra.empty()) {
    arguments.push_back(fmt::format("-e '.[{}]'", extra));
  } else if (!group.empty()) {
    arguments.push_back("-e . --group " + group);
  } else if (needs_installing.matches(project)) {
    arguments.emplace_back("-e .");
  }
  for (const auto& path : paths) {
    if (requirements.matches(path)) arguments.push_back("-r " + path);
  }
  return arguments;
}

std::optional<Recipe> pytest_recipe(const git::Repository& repo, const Strings& paths) {
  const bool is_python =
      any_path_matches(paths, R"(^(?:pyproject\.toml|setup\.(?:py|cfg)|(?:pytest|tox)\.ini|conftest\.py)$)");
  const bool is_other = any_path_matches(paths, R"(^(?:CMakeLists\.txt|go\.mod|Cargo\.toml|package\.json)$)");
  const bool has_tests = any_path_matches(paths, R"((?:^|/)(?:test_[^/]*|[^/]*_test)\.py$|^pytest\.ini$)") ||
                         contains(read_if_present(repo.top() / "pyproject.toml"), "[tool.pytest");
  if (!has_tests || (is_other && !is_python)) return std::nullopt;
  Recipe recipe{.kind = "pytest",
                .program = "python3",
                .test_files = "['**/test_*.py', '**/*_test.py']",
                .own_tests = R"(xargs -d '\n' python3 -m pytest <"$BACKHAUL_CHANGED_TESTS")",
                .all_tests = "python3 -m pytest"};
  const Strings arguments = pip_arguments(repo, paths);
  if (arguments.empty()) {
    recipe.setup = {R"(export PYTHONPATH="$PWD/src:$PWD/.packages")"};
    recipe.build = {"python3 -c 'import pytest' || python3 -m pip install --target .packages pytest"};
  } else {
    recipe.setup = {R"(export PATH="$PWD/.venv/bin:$PATH")"};
    const std::string install = R"(.venv/bin/pip install --cache-dir "$BACKHAUL_CACHE/pip" )";
    recipe.build = {"python3 -m venv .venv"};
    if (contains(arguments.front(), "--group")) recipe.build.push_back(install + "'pip>=25.1'");
    recipe.build.push_back(install + "pytest " + join(arguments, " "));
  }
  return recipe;
}

std::optional<Recipe> cmake_recipe(const git::Repository& repo, const Strings& paths) {
  if (!has(paths, "CMakeLists.txt")) return std::nullopt;
  static const Pattern uses_ctest(R"((?i)enable_testing|include *\( *CTest)");
  const std::string ctest = "ctest --test-dir build --output-on-failure --no-tests=error";
  return Recipe{
      .kind = "CMake",
      .program = "cmake",
      .build = {R"(export CCACHE_DIR="$BACKHAUL_CACHE/ccache"; ccache=$(command -v ccache || true))",
                R"(cmake -S . -B build -DCMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER="$ccache")",
                R"x(cmake --build build --parallel "$(nproc)")x"},
      .test_files = "['**/{test,tests}/**', '**/test_*', '**/*_test.*']",
      .own_tests = ctest,
      .all_tests = uses_ctest.matches(read_if_present(repo.top() / "CMakeLists.txt")) ? ctest : ""};
}

std::optional<Recipe> go_recipe(const git::Repository& /*repo*/, const Strings& paths) {
  if (!has(paths, "go.mod")) return std::nullopt;
  return Recipe{
      .kind = "Go",
      .program = "go",
      .setup = {R"(export GOCACHE="$BACKHAUL_CACHE/go" GOMODCACHE="$BACKHAUL_CACHE/go-modules")"},
      .build = {"go build ./..."},
      .test_files = "['**/*_test.go', '**/testdata/**']",
      .own_tests =
          R"(sed -E 's#^#./#; s#/(testdata/.*|[^/]*)$##' "$BACKHAUL_CHANGED_TESTS" | sort -u | xargs -d '\n' go test)",
      .all_tests = "go test ./..."};
}

std::optional<Recipe> cargo_recipe(const git::Repository& /*repo*/, const Strings& paths) {
  if (!has(paths, "Cargo.toml")) return std::nullopt;
  return Recipe{
      .kind = "Cargo",
      .program = "cargo",
      .setup = {R"(export CARGO_HOME="$BACKHAUL_CACHE/cargo" CARGO_TARGET_DIR="$BACKHAUL_CACHE/target")"},
      .build = {"cargo build --workspace"},
      .test_files = "'**/tests/**'",
      .own_tests = "cargo test --workspace --tests",
      .all_tests = "cargo test --workspace"};
}

std::optional<Recipe> npm_recipe(const git::Repository& repo, const Strings& paths) {
  const auto package = nlohmann::json::parse(read_if_present(repo.top() / "package.json"), nullptr, false);
  const nlohmann::json::json_pointer test("/scripts/test");
  // `npm init` writes a test script that only fails.
  if (!package.contains(test) || contains(package[test].dump(), "no test specified")) return std::nullopt;
  const char* install = has(paths, "package-lock.json") ? "ci" : "install --no-package-lock";
  return Recipe{.kind = "npm",
                .program = "npm",
                .build = {fmt::format(R"(npm {} --no-audit --cache "$BACKHAUL_CACHE/npm")", install),
                          "npm run build --if-present"},
                .test_files = "['**/{test,tests,__tests__}/**', '**/*.{test,spec}.*', 'test.*']",
                .own_tests = "npm test",
                .all_tests = "npm test"};
}

/// What the sandbox must be told to show, so that steps find a program that the system's folders lack.
Strings folders_to_read(const std::string& program, Environment environment) {
  static const Pattern in_system("^/(?:usr|bin|opt|nix/store)/");
  const std::string home = lookup(environment, "HOME").value_or("");
  const auto portable = [&](const std::string& path) {
    return !home.empty() && path.starts_with(home + "/") ? "~" + path.substr(home.size()) : path;
  };
  // Where rustup puts them, on GitHub's runners too. The rest of ~/.cargo may hold a registry's token.
  Strings folders = program == "cargo" ? Strings{"~/.cargo/bin", "~/.rustup"} : Strings();
  const auto found = find_program(program, environment);
  Strings system_path = split(environment["PATH"], ':');
  std::erase_if(system_path, [](const std::string& folder) { return !in_system.matches(folder + "/"); });
  if (!found || (!system_path.empty() && find_program(program, {{"PATH", join(system_path, ":")}})))
    return folders;
  const fs::path prefix = found->parent_path().parent_path();
  if (program == "cargo") {
    add_once(folders, portable(found->parent_path()));
    add_once(folders, portable(lookup(environment, "RUSTUP_HOME").value_or("~/.rustup")));
  } else if (prefix == home || prefix.filename() == ".local") {
    folders = {portable(found->parent_path()), portable(prefix / "lib")};
  } else {
    folders = {portable(prefix)};
  }
  return folders;
}

std::string step_yaml(const std::string& name, Strings lines, const Strings& more,
                      const std::string& tests = "") {
  append(lines, more);
  return fmt::format("  - name: {}\n{}    run: |\n      {}\n", name,
                     tests.empty() ? "" : "    tests: " + tests + "\n", join(lines, "\n      "));
}

}  // namespace

SuggestedSteps suggest_steps(const git::Repository& repo) {
  const Strings paths =
      split(repo.run({{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}}), '\0');
  std::vector<Recipe> recipes;
  for (const auto recognise : {pytest_recipe, cmake_recipe, go_recipe, cargo_recipe, npm_recipe}) {
    if (auto recipe = recognise(repo, paths)) recipes.push_back(std::move(*recipe));
  }
  SuggestedSteps suggested;
  Strings readable;
  std::string builds;
  std::string own_tests;
  std::string all_tests;
  for (const auto& recipe : recipes) {
    suggested.kinds.push_back(recipe.kind);
    for (const auto& folder : folders_to_read(recipe.program, repo.environment()))
      add_once(readable, "'" + replace_all(folder, "'", "''") + "'");
    const std::string suffix = recipes.size() > 1 ? " (" + recipe.kind + ")" : "";
    builds += step_yaml("build" + suffix, recipe.setup, recipe.build);
    if (recipe.all_tests.empty()) continue;
    own_tests += step_yaml("own tests" + suffix, recipe.setup, {recipe.own_tests}, recipe.test_files);
    all_tests += step_yaml("all tests" + suffix, recipe.setup, {recipe.all_tests});
  }
  suggested.yaml =
      fmt::format("\n# Steps cannot see the home folder or the clone. This needs bubblewrap.\nsandbox: {}\n",
                  readable.empty() ? "true" : "{read: [" + join(readable, ", ") + "]}");
  suggested.yaml += recipes.empty() ? "\n# To build and test each backport before it is opened:\n# "
                                      "verify:\n#   - {name: test, run: make test}\n"
                                    : "\n# Each backport must pass these. A step with `tests` runs if the "
                                      "change adds or edits such a file,\n"
                                      "# and shows whether those tests fail without the fix.\nverify:\n" +
                                          builds + own_tests + all_tests;
  return suggested;
}

}  // namespace backhaul::setup
