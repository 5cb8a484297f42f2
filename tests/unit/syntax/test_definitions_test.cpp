#include "syntax/test_definitions.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "util/text.hpp"

namespace backhaul::syntax {

TEST(FindTests, GivesEachTestWithItsLines) {
  const struct {
    const char* path;
    std::string text;
    const char* tests;
  } rows[] = {
      {"a.py", "@mark(\n  1)\ndef test_a():\n  pass\n\ndef helper():\n  pass\n", "test_a 0-4"},
      {"a.py", "class T:\n  async def test_a(self):\n    pass\n", "T.test_a 1-3"},
      {"a.py", "@pytest.fixture\ndef test_data():\n  pass\n# def test_b():\n", ""},
      {"a.py", "def f():\n  \"\"\"Does.\n\n  >>> f()\n  \"\"\"\n  pass\n", "f 1-5"},
      {"a_test.go", "func TestA(t *testing.T) {\n\tf()\n}\nfunc TestMain(m *testing.M) {\n}\n", "TestA 0-3"},
      {"a.cpp", "TEST_F(S, A)\n{\n  f();\n}\nint main() {\n}\n", "S.A 0-4"},
      {"a.cpp", "TEST_CASE(\"adds up\", \"[x]\") {\n}\n", "adds up 0-2"},
      {"a.c", "static int x;\nint main(void) {\n}\n", " 0-3"},
      {"a.js", "it.skip('adds up', () => {\n  f();\n});\n", "adds up 0-3"},
      {"A.java", "class A {\n  @Test\n  void adds() {\n    f();\n  }\n  void other() {\n  }\n}\n",
       "A.adds 1-5"},
      {"a.rs", "fn f() {}\n#[tokio::test]\nasync fn adds() {\n}\n", "adds 1-4"},
      {"a.rs", "/// ```\n/// f();\n/// ```\npub fn f() {}\n", "f 0-3"},
      {"a.rs", "from!(a, b);\nmod tests {\n    case!(neg, -2);\n}\n", "neg 2-3"},
      {"a.rs", "/// ```ignore\n/// f(..);\n/// ```\npub fn f() {}\n", ""},
      {"a.tcl", "test {adds up} {\n  r ping\n}\n", "adds up 0-3"},
      {"a.md", "def test_a():\n", ""},
  };
  for (const auto& row : rows) {
    Strings found;
    for (const auto& test : find_tests({row.text, language_of(row.path)}).definitions) {
      found.push_back(fmt::format("{}{}{} {}-{}", test.group, test.group.empty() ? "" : ".", test.name,
                                  test.start, test.end));
    }
    EXPECT_EQ(join(found, ", "), row.tests) << row.text;
  }
}

TEST(FindTests, TellsInlineTestsFromTheCodeAroundThem) {
  const std::string text = "fn f() {}\n#[cfg(test)]\nmod tests {\n    use super::*;\n}\nfn g() {}\n";
  EXPECT_EQ(find_tests({text, language_of("lib.rs")}).is_inline_test,
            (std::vector<bool>{false, true, true, true, true, false}));
}

}  // namespace backhaul::syntax
