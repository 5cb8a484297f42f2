#include "concerns/checks.hpp"

#include <gtest/gtest.h>

#include <tuple>

#include "textmerge/compare.hpp"
#include "util/error.hpp"

namespace backhaul::concerns {
namespace {

/// A file in its four versions, and what a check should say of it.
struct FileCase {
  const char* path;
  std::string base;
  std::string source;
  std::string target;
  std::string result;
  std::string expected;
};

/// A case in which the change and the backport both put `line` in place of the `@`.
FileCase adding(const char* path, const std::string& line, const std::string& on_source,
                const std::string& on_target, const std::string& expected) {
  return {path,
          replace_all(on_source, "@", ""),
          replace_all(on_source, "@", line),
          replace_all(on_target, "@", ""),
          replace_all(on_target, "@", line),
          expected};
}

void expect_all(const std::vector<FileCase>& cases, std::string (*check)(const textmerge::MergedFile&)) {
  for (const auto& one : cases)
    EXPECT_EQ(check({one.path, {one.base, one.target, one.source}, one.result}), one.expected) << one.result;
}

TEST(WrongFunction, IsOneThatBothBranchesTellApart) {
  expect_all({adding("a.py", "  x()\n", "def a():\n  new()\ndef b():\n  old()\n@", "def a():\n  old()\n@",
                     "a for b"),
              adding("a.py", "  x()\n", "def b():\n  old()\n@", "def a():\n  old()\n@", ""),
              adding("a.py", "    x()\n", "class A:\n  n = 1\nclass B:\n  def f():\n    old()\n@",
                     "class A:\n  n = 1\n  def f():\n    old()\n@", ""),
              adding("a.toml", "  'x',\n", "[extras]\nall = 1\n[groups]\ntest = [\n  'a',\n@]\n",
                     "[extras]\nall = 1\ntest = [\n  'a',\n@]\n", ""),
              adding("a.toml", "  'x',\n", "[extras]\ntest = []\n[groups]\ntest = [\n  'a',\n@]\n",
                     "[extras]\ntest = [\n  'a',\n@]\n", "[extras] for [groups]")},
             [](const textmerge::MergedFile& file) {
               const auto found = find_misplaced_edits(file);
               return found.empty() ? "" : join(found[0].first, ".") + " for " + join(found[0].second, ".");
             });
}

TEST(Duplicate, IsWhatBothBranchesAdded) {
  expect_all(
      {adding("a.py", "def f():\n  a()\n", "@x = 1\n", "@x = 1\ndef f():\n  b()\n", "`f` twice"),
       adding("a.c", "  lock();\n", "f() {\n@  a();\n}\n", "f() {\n@  a();\n  lock();\n}\n",
              "`lock();` twice in `f`"),
       adding("a.c", "  lock();\n", "f() {\n@}\ng() {\n  a();\n}\n", "f() {\n@}\ng() {\n  lock();\n}\n", ""),
       adding("a.py", "  n=1,\n", "f(\n@  a=1,\n)\n", "f(\n@  a=1,\n  n=2,\n)\n", "`n` twice in one list"),
       adding("a.yml", "k: 1\n", "@a: 1\n", "@a: 1\nk: 2\n", "`k` twice"),
       adding("requirements.txt", "My_Lib==1\n", "@a\n", "@a\nmy-lib==2\n", "`my-lib` twice")},
      [](const textmerge::MergedFile& file) { return textmerge::find_duplicate(file).value_or(""); });
}

TEST(UnboundName, HadAMeaningWhereItsLineComesFrom) {
  expect_all(
      {adding("a.py", "os.sync()\n", "import os\n@", "import re\n@", "os"),
       adding("a.py", "os.sync()\n", "import os\n@", "from a import *\n@", ""),
       adding("a.py", "  print(1)\n", "def f():\n  a()\n@", "def f():\n  b()\n@", ""),
       adding("a.py", "  g(n)\n", "def f(n):\n  a()\n@", "def h(n):\n  a()\ndef f():\n  a()\n@", "n"),
       adding("a.c", "  g(n);\n", "int f(int n) {\n  a();\n@}\n", "int f(void) {\n  a();\n@}\n", "n"),
       adding("a.c", "  g(n);\n", "int n;\nint f() {\n  a();\n@}\n", "int f() {\n  a();\n@}\n", ""),
       adding("a.go", "\tfmt.Print()\n", "import \"fmt\"\nfunc f() {\n@}\n", "func f() {\n@}\n", "fmt"),
       adding("a.rs", "  Rc::new(1);\n", "use std::rc::Rc;\nfn f() {\n@}\n", "fn f() {\n@}\n", "Rc"),
       adding("a.js", "join(a);\n", "import { join } from 'path';\n@", "start();\n@", "join"),
       {"a.py", "import os\na()\n", "a()\n", "import os\na()\nos.sync()\n", "a()\nos.sync()\n", "os"},
       {"a.py", "import os\na()\n", "a()\n", "import os\nb()\n", "b()\n", ""},
       // Whoever settled it kept the call and left out the helper.
       {"a.py", "a()\n", "def g():\n  b()\ng()\n", "c()\n", "g()\n", "g"}},
      [](const textmerge::MergedFile& file) {
        const auto found = textmerge::find_unbound_names(file);
        return found.empty() ? "" : found[0].name;
      });
}

TEST(Loss, SaysWhetherTheBranchHadAUseForIt) {
  expect_all({{"a", "a\nb\nc\n", "a\nB\nc\n", "a\nb\nc\n", "a\nB\nc\n", ""},
              {"a", "a\nb\nc\n", "a\nB\nc\n", "a\nB\nc\n", "a\nB\nc\n", ""},
              {"a", "a\nb\nc\n", "a\nB\nc\n", "a\nb\nc\n", "a\nb\nc\n", "lost most applies"},
              {"a", "a\nb\nc\n", "a\nc\n", "a\nb\nc\n", "a\nb\nc\n", "lost most applies"},
              {"a", "a\nb\n", "b\na\n", "a\nb\n", "a\nb\n", "lost applies"},
              {"a", "a\nb\nc\n", "a\nB\nc\n", "a\nb\nc\n", "a\nadapted\nc\n", "lost applies"},
              {"a", "a\nb\nc\n", "a\nB\nc\n", "a\nown\nc\n", "a\nown\nc\n", "lost disputed"},
              {"a", "a\nb\nc\n", "a\nB\nc\n", "a\nc\n", "a\nc\n", "lost"}},
             [](const textmerge::MergedFile& file) {
               const auto loss = textmerge::find_loss({file.base.text, file.target.text, file.source.text},
                                                      file.result.text, "");
               return std::string(loss.is_any ? "lost" : "") + (loss.is_most ? " most" : "") +
                      (loss.applies ? " applies" : "") + (loss.is_disputed ? " disputed" : "");
             });
}

TEST(Substance, GoesByTheFileAndByWhatChangesInIt) {
  const std::vector<std::tuple<const char*, const char*, Substance>> cases{
      {"a.py", "a  = 1\n\n", Substance::white_space},   {"a.py", "a = 1  # why\n", Substance::text},
      {"docs/a.py", "a = 2\n", Substance::text},        {"NEWS.txt", "a = 2\n", Substance::text},
      {"test_a.py", "a = 2\n", Substance::tests},       {"a.py", "a = 2\n", Substance::code},
      {"requirements.txt", "a = 2\n", Substance::code}, {"packages.txt", "a = 2\n", Substance::code}};
  for (const auto& [path, after, substance] : cases) {
    const syntax::Language& language = syntax::language_of(path);
    EXPECT_EQ(substance_of(path, {"a = 1\n", language}, {after, language}), substance)
        << path << ": " << after;
  }
}

TEST(StatedVersion, IsTheOnlyOneThatAFileGivesItself) {
  const std::vector<std::array<const char*, 3>> cases{
      {"VERSION", "1.4.0\n", "1.4.0"},
      {"a.py", "__version__ = \"2.0.0.dev0\"\n", "2.0.0.dev0"},
      {"CMakeLists.txt", "project(a VERSION 1.2 LANGUAGES C)\n", "1.2"},
      {"version.h", "#define WIDGET_VERSION \"1.4.0\"\n", "1.4.0"},
      {"tools.h", "#define GO_VERSION \"1.22\"\n", ""},
      {"Cargo.lock", "version = \"1.0\"\nversion = \"2.0\"\n", ""}};
  for (const auto& [path, text, version] : cases) EXPECT_EQ(stated_version(path, text), version) << path;
}

TEST(RunCheck, NeverTakesAFailureForFine) {
  Concerns concerns;
  run_check(concerns, "duplicates", []() -> Concerns { throw Error(ErrorKind::git, "no such blob", ""); });
  EXPECT_EQ(concerns,
            (Concerns{{ConcernKind::not_checked, "", "it was not checked for duplicates: no such blob"}}));
}

}  // namespace
}  // namespace backhaul::concerns
