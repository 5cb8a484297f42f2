#include <gtest/gtest.h>

#include "policy/policy.hpp"
#include "runtime/manifest.hpp"

namespace backhaul::runtime {
namespace {

std::string oldest_in(const std::string& file, const std::string& text) {
  for (const auto& runtime : runtimes()) {
    for (const auto& manifest : runtime.manifests) {
      if (manifest.file != file) continue;
      if (const auto series = oldest_allowed(runtime, manifest, text))
        return release_of(runtime, *series).text();
    }
  }
  return "";
}

TEST(Runtimes, ReadsTheOldestVersionAsPeopleWriteIt) {
  const std::vector<std::array<std::string, 3>> cases{
      {"pyproject.toml", "[project]\nrequires-python = \">=3.7\"\n", "Python 3.7"},
      {"pyproject.toml",
       "\xEF\xBB\xBF[ project ] # x\r\n  \"requires-python\"='<4, >= 3.10.2' # not 3.12\r\n", "Python 3.10"},
      {"pyproject.toml", "project.requires-python = \"~=3.8\"", "Python 3.8"},
      {"pyproject.toml", "[project]\nrequires-python = \"==3.9.*\"", "Python 3.9"},
      {"pyproject.toml", "[project]\nrequires-python = \">3.6\"", "Python 3.6"},
      {"pyproject.toml", "[project]\nrequires-python = \">=3.4,!=3.4.*,!=3.5.*,!=3.6.1\"", "Python 3.6"},
      {"pyproject.toml",
       "[project]\nreadme = '''\n[tool]\n'''\nx = [\n [\"a\", \"b\"]\n]\nrequires-python = \">=3.9\"",
       "Python 3.9"},
      {"pyproject.toml", "[project]\n# requires-python = \">=3.7\"\n[tool.x]\nrequires-python = \">=3.8\"",
       ""},
      {"pyproject.toml", "[project]\nrequires-python = \"<3.12\"", ""},
      {"pyproject.toml", "[tool.poetry.dependencies]\npython = \"^3.8\"\npython-dateutil = \"2.1\"",
       "Python 3.8"},
      {"pyproject.toml", "[tool.poetry.dependencies]\npython = \"^3.6 || ~2.7\"", "Python 2.7"},
      {"pyproject.toml", "[tool.poetry.dependencies]\nx = {version = \"1\", python = \">=3.6\"}", ""},
      {"setup.cfg", "[options]\npython_requires = >=3.7\n", "Python 3.7"},
      {"setup.cfg", "[metadata]\nauthor = O'Neil\n[options]\npython-requires:\n    >=2.7, !=3.0.*\nx = 'y'",
       "Python 2.7"},
      {"setup.py", "# python_requires='>=2.6'\nsetup(name='x', python_requires = \">=3.6\")", "Python 3.6"},
      {"setup.py", "REQUIRES_PYTHON = '>=3.6.0'\nsetup(python_requires=REQUIRES_PYTHON)", "Python 3.6"},
      {"setup.py", "setup(**{'python_requires': (\n  '>=3.9')})", "Python 3.9"},
      {"setup.py", "setup(python_requires='>=%d.%d' % OLDEST)", ""},
      {"go.mod", "module x\n// go 1.12\ngo 1.21.3 // why\r\ntoolchain go1.23.0\n", "Go 1.21"},
      {"go.mod", "module x\nrequire (\n\tgo.uber.org/zap v1.2.0\n)\n", ""},
      {"package.json", R"({"engines": {"npm": ">=6", "node": ">=16 || ^14.17.0"}})", "Node.js 14"},
      {"package.json", R"({"engines": {"node": "18.x"}})", "Node.js 18"},
      {"package.json", R"({"engines": {"node": "14 - 18"}})", "Node.js 14"},
      {"package.json", R"({"engines": {"node": "> 14"}})", "Node.js 15"},
      {"package.json", R"({"engines": {"node": ">= v0.10.0 <20"}})", "Node.js 0.10"},
      {"package.json", R"({"engines": {"node": "*"}, "dependencies": {"node": "12"}})", ""},
      {"package.json", R"({"engines": ["node >=8"], "a": null})", ""},
      {"package.json", R"({"engines": {"node": ">=8")", ""},
      {"Cargo.toml", "[package]\nrust-version = \"1.70.0\"", "Rust 1.70"},
      {"Cargo.toml", "[package]\nrust-version.workspace = true\n[workspace.package]\nrust-version = '1.63'",
       "Rust 1.63"},
      {"Cargo.toml", "[package]\nrust-version = { workspace = true }", ""}};
  for (const auto& [file, text, oldest] : cases) EXPECT_EQ(oldest_in(file, text), oldest) << text;
}

TEST(Runtimes, AnEntryAsksForOneSeriesOrForNone) {
  const std::vector<std::tuple<std::string, std::string, std::string, bool>> cases{
      {"python", "3.7", "Python 3.7.17", true},    {"python", "3.1", "Python 3.11.2", false},
      {"python", "3.x", "Python 3.11.2", true},    {"python", "3.14-dev", "Python 3.14.0a1", true},
      {"python", "pypy3.9", "Python 3.9.1", true}, {"python", "3.7.1", "Python 3.7.17", false},
      {"go", "1.20.0", "Go 1.20", true},           {"go", "1.21", "Go 1.21rc2", true},
      {"node", "v18", "Node.js 18.2.0", true},     {"node", "1", "Rust 1.70.0", false}};
  for (const auto& [key, version, ran, is_included] : cases)
    EXPECT_EQ(releases_asked_by({{key, version}}).at(0).includes(ran), is_included) << version << " " << ran;
  EXPECT_TRUE(
      releases_asked_by({{"rust", "nightly-2024-01-01"}, {"node", "lts/*"}, {"python", ">=3.8"}}).empty());
}

TEST(Runtimes, ThePolicyHasAKeyForEach) {
  Strings keys;
  for (const auto& runtime : runtimes()) keys.push_back(runtime.key);
  EXPECT_EQ(keys, Strings(policy::runtime_keys.begin(), policy::runtime_keys.end()));
}

}  // namespace
}  // namespace backhaul::runtime
