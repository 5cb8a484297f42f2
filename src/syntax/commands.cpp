#include "syntax/commands.hpp"

#include <array>

#include "syntax/language.hpp"
#include "util/pattern.hpp"

namespace backhaul::syntax {
namespace {

struct Runner {
  Shape command;
  std::string_view script;  ///< The file whose commands it runs.
  Shape settings;           ///< The names of the files that say which tests run, and how.
};

const std::array<Runner, 6>& runners() {
  static const std::array<Runner, 6> table{{
      {R"(\bg?make\b)", "Makefile", R"(^(?:GNUm|M|m)akefile$|\.mk$)"},
      {R"(\b(?:py\.?test|unittest|tox|nox)\b)", "",
       R"(^(?:conftest\.py|sitecustomize\.py|noxfile\.py|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml)$)"},
      {R"(\b(?:npm|npx|yarn|pnpm|jest|vitest|mocha)\b)", "package.json",
       R"(^(?:(?:jest|vitest)\.config|\.mocharc)\.)"},
      {R"(\b(?:ctest|meson test)\b)", "", R"(^(?:CMakeLists\.txt|CTest\w+\.cmake|meson\.build)$)"},
      {R"(\bcargo\b)", "", R"(^(?:Cargo|nextest)\.toml$)"},
      {R"(\b(?:mvnw?|gradlew?)\b)", "", R"(^(?:pom\.xml|build\.gradle(?:\.kts)?)$)"},
  }};
  return table;
}

}  // namespace

Strings files_run_by(std::string_view command) {
  static const Pattern program(
      R"re((?m)(?:^|[;&|({`]|": ")\s*[@!-]?)re"
      // What may come first: a keyword, a variable, an interpreter or a wrapper, and their options.
      R"re((?:\s*(?:if|then|else|do|while|exec|env|time|timeout|xargs|source|\.|\w+=\S*|-[\w-]+|\d+[sm]?|)re"
      R"re((?:\S*/)?(?:\w{0,2}sh|python[\d.]*|node|ruby|perl|tclsh|bats|cmake|uv run)|\$[({](?:PYTHON|SHELL)\w*[)}])\s)*)re"
      R"re(\s*["']?(?:\$[({]?\w+[)}]?"?/|\$\(dirname [^)]*\)"?/)?(?:\./)?([\w.][\w./-]*))re");
  Strings files;
  const std::string joined = replace_all(command, "\\\n", " ");
  for (const auto& found : program.find_all(joined)) {
    // A list of sources is no list of commands: what has to be compiled is not run.
    const Language& language = language_of(found[1]);
    if (language.kind != Kind::program || language.needs_imports) files.emplace_back(found[1]);
  }
  for (const auto& runner : runners()) {
    if (!runner.script.empty() && runner.command.matches(command)) files.emplace_back(runner.script);
  }
  return files;
}

bool steers(const std::string& path, std::string_view command) {
  // A command may change folders first.
  const auto is_it = [&](const std::string& file) {
    return path == file || (file.find_first_of("./") != std::string::npos && path.ends_with("/" + file));
  };
  const auto reads_it = [&](const Runner& runner) {
    return runner.command.matches(command) && runner.settings.matches(path.substr(path.rfind('/') + 1));
  };
  return std::ranges::any_of(files_run_by(command), is_it) || std::ranges::any_of(runners(), reads_it);
}

}  // namespace backhaul::syntax
