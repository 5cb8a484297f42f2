#include "repair/test_outline.hpp"

#include <gtest/gtest.h>

namespace backhaul::repair {
namespace {

TestOutlines outlined(std::string_view text) {
  TestOutlines tests;
  outline_tests("src/a", text, false, tests);
  return tests;
}

TEST(TestOutline, FindsTheTestsOfCommonFrameworksWithTheirAssertions) {
  const std::map<std::string, std::string> samples{
      {"test_a",
       "class T:\n    async def test_a(\n        self,\n    ):\n        assert f() == 1\n\ndef g():\n    "
       "assert 0\n"},
      {"TestA", "func TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Fatal(\"no\")\n\t}\n}\n"},
      {"Suite, Name", "TEST_F(Suite, Name)\n{\n  EXPECT_EQ(f(),\n    1);\n  // EXPECT_EQ(g(), 2);\n}\n"},
      {"adds up", "it('adds up', () => {\n  expect(f()).toBe(1);\n});\n"},
      {"runs a shell", "@test \"runs a shell\" {\n  [ \"$status\" -eq 0 ]\n}\n"},
      {"SET works", "    test {SET works} {\n        assert_equal 1 [r get a]\n    }\n"},
      {"parses", "#[test]\nfn parses() {\n    assert_eq!(f(), 1);\n}\n"},
      {"sorts", "  @Test\n  public void sorts() {\n    assertEquals(1, f());\n  }\n"}};
  for (const auto& [name, text] : samples) {
    const TestOutlines tests = outlined(text);
    ASSERT_EQ(tests.size(), 1U) << name;
    EXPECT_EQ(tests.begin()->first, name);
    EXPECT_EQ(tests.begin()->second.assertions.size(), 1U) << name;
    EXPECT_EQ(tests.begin()->second.skips, 0) << name;
  }
}

TEST(TestOutline, SeesEachWayOfSkipping) {
  for (const char* text :
       {"@pytest.mark.skipif(\n    True, reason='x'\n)\ndef test_a():\n    assert f()\n",
        "def test_a():\n    return\n    assert f()\n", "func TestA(t *testing.T) {\n\tt.Skip()\n}\n",
        "TEST(Suite, DISABLED_Name) {\n}\n", "it.skip('a', () => {\n});\n", "xit('a', () => {\n});\n",
        "#[test]\n#[ignore]\nfn parses() {\n}\n"}) {
    const TestOutlines tests = outlined(text);
    ASSERT_EQ(tests.size(), 1U) << text;
    EXPECT_EQ(tests.begin()->second.skips, 1) << text;
  }
}

TEST(TestOutline, AnAssertionSurvivesRenamingButNotAnotherComparison) {
  const auto shape = [](const std::string& line) {
    return outlined("def test_a():\n    " + line).at("test_a").assertions;
  };
  EXPECT_EQ(shape("assert new.name(x) == 'a'"), shape("assert old_name(\n  y, z\n) == \"a\"  # why"));
  for (const char* weaker : {"assert f(x) >= 3", "assert f(x) == 2", "assert f(x) == 3 or y", "assert True"})
    EXPECT_NE(shape("assert f(x) == 3"), shape(weaker)) << weaker;
}

}  // namespace
}  // namespace backhaul::repair
