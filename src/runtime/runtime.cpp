#include "runtime/runtime.hpp"

namespace backhaul::runtime {

const std::vector<Runtime>& runtimes() {
  static const std::vector<Runtime> table{
      {.name = "Python",
       .key = "python",
       .variable = "BACKHAUL_PYTHON",
       .manifests =
           {{"pyproject.toml", Pattern(R"((?m)^(?:project|tool\.flit\.metadata)\.requires-python=(.+))")},
            {"pyproject.toml", Pattern(R"((?m)^tool\.poetry\.dependencies\.python=(.+))")},
            {"setup.cfg", Pattern(R"((?m)^options\.python[-_]requires=(.+))")},
            {"setup.py",
             Pattern(R"((?im)^[^#\n]*(?:python_requires|requires_python)['"\]]*\s*[=:][\s(]*['"]([^'"]+))")}},
       .series_length = 2,
       .source_file = Pattern(R"(\.pyx?$)"),
       .program = Pattern(R"(^(?:python|pypy)[\d.]*[dmt]*$)"),
       // uv and virtualenv try each Python on PATH with a script, until they find the one that they want.
       // conda, tox and their like are written in Python, and start another for the project.
       .query = Pattern(
           R"(^(?:--version|-VV?)$|\bget_interpreter_info\b|py_info\.py\b)"
           R"(|^(?:-\w+\n)*(?:.*/)?(?:conda|mamba|tox|nox|hatch|pdm|pipenv|poetry|virtualenv)(?:\n|$))"),
       .ask = "--version",
       .answer = Pattern(R"(^Python (\d\S*))"),
       .commands = {"python3", "python"}},
      {.name = "Go",
       .key = "go",
       .variable = "BACKHAUL_GO",
       .manifests = {{"go.mod", Pattern(R"((?m)^[ \t]*go[ \t]+(\d[\d.]*))")}},
       .series_length = 2,
       .source_file = Pattern(R"(\.go$)"),
       .program = Pattern("^go$"),
       .query = Pattern(R"(^(?:version$|env\b))"),
       .ask = "version",
       .answer = Pattern(R"(^go version go(\d\S*))"),
       .asking = {{"GOTOOLCHAIN", "local"}},
       .commands = {"go"},
       .selecting = {{"GOTOOLCHAIN", "local"}}},
      {.name = "Node.js",
       .key = "node",
       .variable = "BACKHAUL_NODE",
       .manifests = {{"package.json", Pattern(R"((?m)^engines\.node=(.+))")}},
       .series_length = 1,
       .source_file = Pattern(R"(\.[cm]?[jt]sx?$)"),
       .program = Pattern(R"(^node(?:js)?(?:-?\d+)?$)"),
       .query = Pattern("^(?:--version|-v)$"),
       .ask = "--version",
       .answer = Pattern(R"(^v(\d\S*))"),
       .commands = {"node"}},
      {.name = "Rust",
       .key = "rust",
       .variable = "BACKHAUL_RUST",
       .manifests = {{"Cargo.toml", Pattern(R"((?m)^package\.rust-version=['"](.+))")},
                     {"Cargo.toml", Pattern(R"((?m)^workspace\.package\.rust-version=(.+))")}},
       .series_length = 2,
       .source_file = Pattern(R"(\.rs$)"),
       .program = Pattern("^rustc$"),
       .query = Pattern("^(?:--version|-V)$"),
       .ask = "--version",
       .answer = Pattern(R"(^rustc (\d\S*))"),
       .asking = {{"RUSTUP_AUTO_INSTALL", "0"}},
       .commands = {"rustc"},
       .selecting = {{"RUSTUP_TOOLCHAIN", "{}"}}}};
  return table;
}

bool Release::includes(std::string_view other) const {
  // Go 1.20.0 calls itself 1.20.
  static const Pattern last_zero(R"(^(.*\d\.\d+)\.0$)");
  const std::string own = text();
  if (other == last_zero.replace(own, R"(\1)")) return true;
  return other.starts_with(own) && other.find_first_of("0123456789", own.size()) != own.size();
}

Releases releases_asked_by(const std::map<std::string, std::string>& entry) {
  static const Pattern one_version(R"(^(?:v|pypy-?)?(\d+(?:\.\d+)*)[\w.*-]*$)");
  Releases asked;
  for (const auto& runtime : runtimes()) {
    const std::string version = lookup(entry, runtime.key).value_or("");
    if (const auto found = one_version.find(version)) asked.push_back({&runtime, std::string((*found)[1])});
  }
  return asked;
}

Environment variables_of(const std::map<std::string, std::string>& entry) {
  Environment variables;
  for (const auto& runtime : runtimes()) {
    if (const auto version = lookup(entry, runtime.key)) variables[runtime.variable] = *version;
  }
  return variables;
}

std::optional<Release> ask_version(const Runtime& runtime, Command command) {
  static const Pattern plain(R"(^[\w.+-]{1,40}$)");
  command.argv.push_back(runtime.ask);
  for (const auto& [name, value] : runtime.asking) command.environment[name] = value;
  command.timeout = std::chrono::minutes(1);
  const Exit exit = run_process(command);
  const auto found = runtime.answer.find(exit.out.empty() ? exit.err : exit.out);
  if (!found || !plain.matches((*found)[1])) return std::nullopt;
  return Release{&runtime, std::string((*found)[1])};
}

}  // namespace backhaul::runtime
