#include "syntax/code.hpp"

#include <gtest/gtest.h>

#include <tuple>

#include "syntax/test_shapes.hpp"

namespace backhaul::syntax {
namespace {

TEST(Words, KeepVersionsAndDatesWhole) {
  EXPECT_EQ(split_words("pin(a.b, 1.2.3rc1) 2024-01-05"),
            (Pieces{"pin", "(", "a", ".", "b", ",", "1.2.3rc1", ")", "2024-01-05"}));
}

TEST(Code, HasNoNamesInItsCommentsAndStrings) {
  const std::vector<std::tuple<const char*, const char*, size_t>> cases{
      {"a.c", "x(\"x\\\" x\"); /* x\n x */ x; // x\n", 2},
      {"a.py", "x // x  # x\n'''x\nx'''\nf'x {x} {{x}}'\n", 3},
      {"a.go", "x(`x\nx`, '\"', x)\n", 2},
      {"a.rs", "fn f<'a>(x: &'a x) {}\n", 2},
      {"a.sh", "echo ${#x} # x\ncat <<EOF\nx\nEOF\nx\n", 2},
      {"a.yml", "a: it's x # x\n", 1},
      {"a.unknown", "http://x # x\n#if x\n", 2}};
  for (const auto& [path, text, count] : cases)
    EXPECT_EQ(Code(text, language_of(path)).mentions_of({"x"}).size(), count) << text;
}

TEST(Code, TellsWhatALineDoesWithAName) {
  const std::vector<std::tuple<const char*, const char*, Role>> cases{
      {"a.c", "#define x 1", Role::definition},
      {"a.c", "static const char *x(void)", Role::definition},
      {"a.c", "} x;", Role::definition},
      {"a.c", "struct x st;", Role::use},
      {"a.c", "  return x(1);", Role::use},
      {"a.c", "int f(int a, char *x)", Role::binding},
      {"a.c", "#include <sys/x.h>", Role::module},
      {"a.go", "func (d *Device) x() error {", Role::definition},
      {"a.go", "\tif n, x := f(); n > 0 {", Role::binding},
      {"a.go", "import (\n\t\"example.org/x\"\n)", Role::import},
      {"a.go", "\tf(T{x: 1})", Role::label},
      {"a.java", "  private static int x(String s) {", Role::definition},
      {"a.js", "export const x = 1;", Role::definition},
      {"a.js", "import { a, x } from './b';", Role::import},
      {"a.py", "class x(Base):", Role::definition},
      {"a.py", "def f(\n    a,\n    x,\n):", Role::binding},
      {"a.py", "from a import (\n    x,\n)", Role::import},
      {"a.py", "from x import a", Role::module},
      {"a.py", "f(x=1)", Role::label},
      {"a.py", "f({x: 1})", Role::use},
      {"a.rs", "pub fn x() {}", Role::definition},
      {"a.rs", "use crate::a::x;", Role::import},
      {"a.sh", "x() {", Role::definition},
      {"a.sh", "run x;", Role::use}};
  for (const auto& [path, text, role] : cases) {
    const Code code(text, language_of(path));
    const auto mentions = code.mentions_of({"x"});
    ASSERT_EQ(mentions.size(), 1U) << text;
    EXPECT_EQ(code.role_of(mentions[0]), role) << text;
  }
}

TEST(Code, KnowsWhichFunctionOrKeyALineIsIn) {
  const std::vector<std::tuple<const char*, const char*, const char*>> cases{
      {"a.c", "static int f(void)\n{\n#ifdef A\n  if (a) {\n    x;\n", "f"},
      {"a.cpp", "namespace n {\nclass A {\n  void f() {\n    x;\n", "A.f"},
      {"a.go", "func (d *D) F() {\n\tx\n", "D.F"},
      {"a.js", "describe('a', () => {\n  it('b', () => {\n    x\n", "a.b"},
      {"a.py", "class A:\n  def f(\n    self,\n  ):\n    x\n", "A.f"},
      {"a.rs", "impl A {\n  pub fn f() {\n    x\n", "impl A.f"},
      {"a.toml", "[tool.a]\nlist = [\n  x,\n", "[tool.a].list"},
      {"a.yml", "steps:\n  - name: a\n    run: |\n      x\n", "steps.name: a.run"},
      {"a.md", "def f():\n  x\n", ""}};
  for (const auto& [path, text, scope] : cases) {
    const Code code(text, language_of(path));
    EXPECT_EQ(join(code.scope_of(code.mentions_of({"x"}).at(0).line), "."), scope) << text;
  }
}

TestShape shape_in(const char* path, const std::string& text, const std::string& name) {
  return read_tests({text, language_of(path)}, true)[name];
}

TEST(TestShapes, AreFoundInCommonFrameworks) {
  const std::vector<std::tuple<const char*, const char*, const char*, long>> cases{
      {"a.py", "test_a", "class T:\n  def test_a(self):\n    assert f(\n      1)\n", 0},
      {"a.py", "test_a", "@mark.skipif(\n  True,\n)\ndef test_a():\n  assert f()\n", 1},
      {"a.py", "test_a", "def test_a():\n  return\n  assert f()\n", 1},
      {"a.py", "test_a", "def test_a():\n  try:\n    assert f()\n  except E:\n    pass\n", 1},
      {"a.py", "test_a", "def test_a():\n  assert f()\ndef test_a():\n  pass\n", 1},
      {"a.c", "", "int main() {\n  assert(f());\n}\n", 0},
      {"a.go", "TestA", "func TestA(t *T) {\n\tt.Skip()\n\tt.Fatal(1)\n}\n", 1},
      {"a.cpp", "B", "TEST(A, B) {\n  EXPECT_EQ(f(), 1);\n  // EXPECT_EQ(g(), 2);\n}\n", 0},
      {"a.js", "adds", "it('adds', () => {\n  expect(f()).toBe(1);\n});\n", 0},
      {"a.js", "loads", "it('loads', () => {\n  assert(require('f').g());\n});\n", 0},
      {"a.bats", "runs", "@test \"runs\" {\n  [ \"$status\" -eq 0 ] || true\n}\n", 1},
      {"a.rs", "parses", "#[test]\n#[ignore]\nfn parses() {\n  assert_eq!(f(), 1);\n}\n", 1},
      {"a.java", "sorts", "class A {\n  @Test\n  void sorts() {\n    assertEquals(1, f());\n  }\n}\n", 0}};
  for (const auto& [path, name, text, skips] : cases) {
    const TestShape shape = shape_in(path, text, name);
    EXPECT_EQ(std::tuple(shape.definitions, shape.assertions.size(), shape.skips), std::tuple(1, 1U, skips))
        << text;
  }
}

TEST(TestShapes, TakeNoImportOrStringForAnAssertionOrSkip) {
  for (const auto& [path, text] : {std::pair("a.go", "import (\n\t\"tools/assert\"\n\t\"tools/skip\"\n)\n"),
                                   {"a.py", "from tools import (\n  assert_same,\n  skip,\n)\n"},
                                   {"a.py", "log('skip, and assert nothing')\n"}}) {
    const TestShape shape = shape_in(path, text, "");
    EXPECT_EQ(std::pair(shape.assertions, shape.skips), std::pair(Strings(), 0L)) << text;
  }
}

TEST(TestShapes, SurviveRenamingButNotAnotherComparison) {
  const auto assertions = [](const std::string& body) {
    return shape_in("a.py", "def test_a():\n  " + body, "test_a").assertions;
  };
  EXPECT_EQ(assertions("assert new.name(x) == 'a'"),
            assertions("assert old_name(\n  y, z\n) == \"a\"  # why"));
  for (const char* weaker : {"assert f(x) >= 3", "assert f(x) == 2", "assert f(x) == 3 or y", "assert True",
                             "# assert f(x) == 3", "'''\n  assert f(x) == 3\n  '''"})
    EXPECT_NE(assertions("assert f(x) == 3"), assertions(weaker)) << weaker;
  EXPECT_NE(assertions("with p.raises(KeyError): f()"), assertions("with p.raises(Exception): f()"));
}

}  // namespace
}  // namespace backhaul::syntax
