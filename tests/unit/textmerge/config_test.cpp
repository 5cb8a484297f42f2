#include "expectations.hpp"

namespace backhaul::textmerge {
namespace {

TEST(ByKey, BothSidesAddAKeyAtTheEndOfAnObject) {
  expect_merge({"{\n  \"a\": 1\n}\n", "{\n  \"a\": 1,\n  \"t\": 2\n}\n",
                "{\n  \"a\": 1,\n  \"s\": {\n    \"x\": []\n  }\n}\n"},
               "{\n  \"a\": 1,\n  \"t\": 2,\n  \"s\": {\n    \"x\": []\n  }\n}\n", "by-key",
               {.path = "a.json"});
}

TEST(ByKey, TheLastKeyHasNoComma) {
  expect_merge({"{\n  \"k\": 1,\n  \"y\": 2\n}\n", "{\n  \"k\": 1\n}\n",
                "{\n  \"k\": 1,\n  \"n\": 3,\n  \"y\": 2\n}\n"},
               "{\n  \"k\": 1,\n  \"n\": 3\n}\n", "by-key", {.path = "a.json"});
}

TEST(ByKey, AKeyIsFoundWhereTheTargetHasIt) {
  const Versions versions{"env:\n  a: 1\n  b: 1\n  c: 1\n", "env:\n  b: 1\n  c: 1\n  a: 1\n",
                          "env:\n  a: 2\n  b: 1\n  c: 1\n"};
  EXPECT_EQ(infer(versions, {.path = "a.yml"}).merged, "env:\n  b: 1\n  c: 1\n  a: 2\n");
  expect_refusal(versions, "in different ways, at line", {.path = "a.txt"});
}

TEST(ByKey, AKeyIsChangedInItsOwnSection) {
  EXPECT_EQ(infer({"[a]\nn = 1\n[b]\nx = 1\ny = 1\n", "[b]\nx = 1\ny = 1\n[a]\nn = 1\n",
                   "[a]\nn = 2\n[b]\nx = 1\ny = 1\n"},
                  {.path = "a.toml"})
                .merged,
            "[b]\nx = 1\ny = 1\n[a]\nn = 2\n");
}

TEST(ByKey, ANewDependencyGoesAmongThoseThatTheTargetHas) {
  expect_merge({"ant\nbee\ndog\neel\n", "ant\neel\n", "ant\nbee\ncat>=1\ndog\neel\n"}, "ant\ncat>=1\neel\n",
               "by-key", {.path = "requirements/dev.txt"});
}

TEST(ByKey, RefusesWhatKeysDoNotDecide) {
  expect_refusal({"{\n  \"a\": 1\n}\n", "{\n  \"a\": 2\n}\n", "{\n  \"a\": 3\n}\n"},
                 "in different ways, at line", {.path = "a.json"});
  expect_refusal({"a: 1\nb: 1\n", "b: 1\n", "a: 2\nb: 1\n"}, "in different ways, at line", {.path = "a.yml"});
  expect_refusal({"a: 1\nb: 1\n", "a: 2\nb: 1\n", "b: 1\n"}, "in different ways, at line", {.path = "a.yml"});
  expect_refusal({"- a\n- b\n- d\n- e\n", "- a\n- e\n", "- a\n- b\n- c\n- d\n- e\n"},
                 "in different ways, at line", {.path = "a.yml"});
  expect_refusal({"a: 1\nb: 1\nc: 1\n", "a: 2\nb: 1\nc: 1\n", "b: 1\nc: 2\na: 1\n"},
                 "in different ways, at line", {.path = "a.yml"});
}

std::optional<std::string> bump(std::string_view path, const std::string& form, const Strings& versions) {
  Strings texts;
  for (const auto& version : versions) texts.push_back(replace_all(form, "V", version));
  return infer({texts[1], texts[2], texts[3]}, {.path = path, .at_merge_base = [&] { return texts[0]; }})
      .merged;
}

// The versions are those at the merge base, before the change, on the target and after the change.
TEST(ByKey, RaisesADependencyThatTheTargetIsBehindOn) {
  const Strings behind{"1.8.0", "1.9.0", "1.8.0", "1.10.0"};
  EXPECT_EQ(bump("requirements.txt", "lib==V\n", behind), "lib==1.10.0\n");
  EXPECT_EQ(bump("go.mod", "require (\n\ta.io/lib vV\n)\n", behind), "require (\n\ta.io/lib v1.10.0\n)\n");
  EXPECT_EQ(bump("ci.yml", "steps:\n- uses: a/b@vV\n", behind), "steps:\n- uses: a/b@v1.10.0\n");
}

TEST(ByKey, LeavesOtherVersionsToAPerson) {
  const std::string pin = "lib==V\n";
  EXPECT_EQ(bump("requirements.txt", pin, {"1.9", "1.9", "1.8", "1.10"}), std::nullopt)
      << "lowered on purpose";
  EXPECT_EQ(bump("requirements.txt", pin, {"1.8", "2.0", "1.8", "2.1"}), std::nullopt)
      << "another major version";
  EXPECT_EQ(bump("requirements.txt", pin, {"1.1", "1.1", "1.3", "1.2"}), std::nullopt)
      << "the target is ahead";
  EXPECT_EQ(bump("pyproject.toml", "[project]\nversion = \"V\"\n", {"1.1", "1.2", "1.1", "1.3"}),
            std::nullopt)
      << "the project's own";
}

TEST(ConfigChecks, AKeyIsNotGivenTwice) {
  expect_refusal({"{\n  \"a\": 1,\n  \"b\": 1,\n  \"c\": 1,\n  \"d\": 1\n}\n",
                  "{\n  \"k\": 5,\n  \"a\": 2,\n  \"b\": 1,\n  \"c\": 1,\n  \"d\": 1\n}\n",
                  "{\n  \"a\": 1,\n  \"b\": 2,\n  \"c\": 1,\n  \"d\": 1,\n  \"k\": 6\n}\n"},
                 "`k` twice", {.path = "a.json"});
  expect_refusal({"x:\n  a: 1\n  b: 1\n  c: 1\n", "x:\n  k: 5\n  a: 2\n  b: 1\n  c: 1\n",
                  "x:\n  a: 1\n  b: 2\n  c: 1\n  k: 6\n"},
                 "`x.k` twice", {.path = "a.yml"});
  expect_refusal({"ant\nzoo\n", "ant\nMy_Lib==1.0\nzoo\n", "ant\nmy-lib>=2.0\nzoo\n"}, "`my-lib` twice",
                 {.path = "requirements.txt"});
  expect_refusal({"require (\n\tb.io/b v1.0.0\n)\n", "require (\n\tb.io/b v1.0.0\n\tc.io/c v0.3.0\n)\n",
                  "require (\n\tb.io/b v1.0.0\n\tc.io/c v0.4.0\n)\n"},
                 "each add their own `c.io/c", {.path = "go.mod"});
}

TEST(ConfigChecks, TheResultParsesIfBothSidesDid) {
  expect_refusal({"[{\n}, {\n}]\n", "[{\n\"t\": \"x\"\n}, {\n}]\n", "[{\n\"s\": \"y\"\n}, {\n}]\n"},
                 "valid JSON", {.path = "a.json"});
  expect_refusal({"a: &x 1\nb: 2\n", "a: 1\nb: 2\n", "a: &x 1\nb: *x\n"}, "valid YAML", {.path = "a.yml"});
}

TEST(ConfigChecks, ATemplateNeedNotParse) {
  expect_merge({"{% x %}\na: 1\nb: 1\n", "{% x %}\na: 2\nb: 1\n", "{% x %}\na: 1\nb: 3\n"},
               "{% x %}\na: 2\nb: 3\n", "neighbours", {.path = "a.json"});
  expect_merge({",\na: 1\nb: 1\n", ",\na: 2\nb: 1\n", ",\na: 1\nb: 3\n"}, ",\na: 2\nb: 3\n", "neighbours",
               {.path = "a.yml"});
}

}  // namespace
}  // namespace backhaul::textmerge
