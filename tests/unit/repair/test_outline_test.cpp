#include "repair/test_outline.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace backhaul::repair {
namespace {

TestOutlines outlined(std::string_view text, const std::string& path = "src/a") {
  TestOutlines tests;
  outline_tests(path, text, false, tests);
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

TEST(TestOutline, AnAssertionIsAnotherOneUnderAConditionOrWithAnotherExpectation) {
  const std::vector<std::array<const char*, 3>> samples{
      {"a.py", "def test_a():\n  assert f()\n", "def test_a():\n  if False:\n    assert f()\n"},
      {"a.py", "def test_a():\n  assert f()\n",
       "def test_a():\n  try:\n    assert f()\n  except E:\n    pass\n"},
      {"a.py", "def test_a():\n  assert f()\n", "def test_a():\n  '''\n  assert f()\n  '''\n"},
      {"a.py", "def test_a():\n  with p.raises(KeyError): f()\n",
       "def test_a():\n  with p.raises(Exception): f()\n"},
      {"a.py", "@m.parametrize('v', [\n  1,\n  2,\n])\ndef test_a(v):\n  f(v)\n",
       "@m.parametrize('v', [1])\ndef test_a(v):\n  f(v)\n"},
      {"a.go", "func TestA(t *T) {\n\tif f() != 1 {\n\t\tt.Fatal()\n\t}\n}\n",
       "func TestA(t *T) {\n\tif false {\n\t\tt.Fatal()\n\t}\n}\n"},
      {"a.tcl", "test {a} {\n  r get a\n} {OK}\n", "test {a} {\n  r get a\n} {*}\n"}};
  for (const auto& [path, strong, weak] : samples) {
    const auto before = outlined(strong, path).begin()->second.assertions;
    EXPECT_FALSE(std::ranges::includes(outlined(weak, path).begin()->second.assertions, before)) << weak;
  }
}

TEST(TestOutline, ATestInACommentOrAStringIsNone) {
  EXPECT_TRUE(outlined("/*\nTEST(A, B) {\n}\n*/\n", "a.cpp").empty());
  EXPECT_TRUE(outlined("'''\ndef test_a():\n  assert f()\n'''\n", "a.py").empty());
}

TEST(TestOutline, PythonSkipsATestThatIsRedefinedOrInAnotherKindOfClass) {
  const std::string method = "  def test_a(self):\n    assert f()\n";
  const auto skips = [](const std::string& text) { return outlined(text, "a.py").at("test_a").skips; };
  EXPECT_EQ(skips("class TestA:\n" + method + "class TestB:\n" + method), 0);
  EXPECT_EQ(skips("class TestA:\n" + method + method), 1);
  EXPECT_EQ(skips("class Off:\n" + method), 1);
}

TEST(TestOutline, SeesWhatSwitchesOffTheRestOfAFile) {
  for (const auto& [path, text] : {std::pair("a_test.go", "//go:build ignore\npackage a\n"),
                                   std::pair("a.test.js", "it.only('a', () => {\n});\n")}) {
    TestOutlines tests;
    outline_tests(path, text, true, tests);
    EXPECT_EQ(tests.at(path).skips, 1) << path;
  }
}

TEST(TestOutline, AFileMayStopRunningIfItLosesTheNameOfATest) {
  EXPECT_FALSE(may_stop_running("tests/test_a.py", "testing/unit/test_b.py"));
  EXPECT_TRUE(may_stop_running("tests/test_a.py", "tests/off.py"));
  EXPECT_TRUE(may_stop_running("tests/test_a.py", "tests/test_a.py.disabled"));
}

}  // namespace
}  // namespace backhaul::repair
