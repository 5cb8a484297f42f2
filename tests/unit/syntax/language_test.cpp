#include "syntax/language.hpp"

#include <gtest/gtest.h>

#include <tuple>

#include "syntax/commands.hpp"

namespace backhaul::syntax {
namespace {

TEST(Language, IsToldByTheFilesName) {
  const std::vector<std::tuple<const char*, Kind, Format>> cases{
      {"src/a.CPP", Kind::program, Format::none},
      {"bindings/driver.pyx.in", Kind::program, Format::none},
      {"CMakeLists.txt", Kind::script, Format::none},
      {"Makefile", Kind::script, Format::none},
      {"package.json", Kind::settings, Format::json},
      {"pyproject.toml", Kind::settings, Format::ini},
      {"redis.conf", Kind::settings, Format::none},
      {"tools/go.mod", Kind::settings, Format::go_mod},
      {"requirements.txt", Kind::settings, Format::requirements},
      {"requirements/release.in", Kind::settings, Format::requirements},
      {"release-constraints.txt", Kind::settings, Format::requirements},
      {"README.md", Kind::prose, Format::none},
      {"CHANGES.txt", Kind::prose, Format::none},
      {"docs/use.txt", Kind::prose, Format::none},
      {"meson_options.txt", Kind::other, Format::none},
      {"", Kind::other, Format::none}};
  for (const auto& [path, kind, format] : cases) {
    EXPECT_EQ(language_of(path).kind, kind) << path;
    EXPECT_EQ(language_of(path).format, format) << path;
  }
}

TEST(Language, TellsTestsAndDocumentationFromTheRest) {
  for (const char* path :
       {"tests/data/a.bin", "src/__tests__/a.js", "unit_tests/a.c", "pkg/testdata/a", "test_a.py",
        "conftest.py", "a_test.go", "a.spec.ts", "src/ParserTest.java", "src/test-util.c"})
    EXPECT_TRUE(is_test_file(path)) << path;
  for (const char* path : {"spec_linux.go", "src/latest.py", "contest/a.c", "Contest.java", "attestation.go"})
    EXPECT_FALSE(is_test_file(path)) << path;
  for (const char* path : {"NEWS", "lib/README.rst", "docs/conf.py", "CHANGES/12.bugfix"})
    EXPECT_TRUE(is_documentation(path)) << path;
  for (const char* path : {"requirements.txt", "runtime.txt", "CMakeLists.txt", "src/docs.py"})
    EXPECT_FALSE(is_documentation(path)) << path;
}

TEST(Commands, TakeOrdersFromTheirScriptsAndSettingsButNotFromWhatTheyCheck) {
  const std::vector<std::tuple<const char*, const char*, bool>> cases{
      {"ci/test.sh", "ci/test.sh", true},
      {"sh ci/test.sh --all", "ci/test.sh", true},
      {"A=1 timeout 60 bash -e ./ci/test.sh", "ci/test.sh", true},
      {"cd ci && ./test.sh", "ci/test.sh", true},
      {"build\n\"$ROOT/ci/test.sh\"", "ci/test.sh", true},
      {". \"$(dirname \"$0\")/lib.sh\"", "ci/lib.sh", true},
      {"python3 -u check.py", "check.py", true},
      {"./check", "check", true},
      {"\"test\": \"node run.js\"", "run.js", true},
      {"make check", "Makefile", true},
      {"python -m pytest", "tests/conftest.py", true},
      {"npm test", "package.json", true},
      {"ctest --test-dir build", "tests/CMakeLists.txt", true},
      {"sh ci/test.sh", "ci/lint.sh", false},
      {"cc main.c util.c && ./a.out", "util.c", false},
      {"SOURCES=main.c util.c\nutil.c: util.h\n\t$(CC) util.c", "util.c", false},
      {"lint \\\n  app.py", "app.py", false},
      {"grep -q mended b.txt", "b.txt", false},
      {"test -f a.txt", "a.txt", false},
      {"pytest", "Makefile", false}};
  for (const auto& [command, path, expected] : cases)
    EXPECT_EQ(steers(path, command), expected) << command << ": " << path;
}

}  // namespace
}  // namespace backhaul::syntax
