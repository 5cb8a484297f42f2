#include "expectations.hpp"

namespace backhaul::textmerge {
namespace {

TEST(Infer, ShowsAConflictBesideItsResolution) {
  const Inference inference = infer({"top\na = 1\nb = 1\n", "top\na = 2\nb = 1\n", "top\na = 1\nb = 2\n"});
  EXPECT_EQ(inference.merged, "top\na = 2\nb = 2\n");
  ASSERT_EQ(inference.resolved.size(), 1U);
  const Excerpt& only = inference.resolved[0];
  EXPECT_EQ(inference.rules, std::vector{Rule::neighbours});
  EXPECT_EQ((Strings{only.base, only.target, only.source, only.result}),
            (Strings{"a = 1\nb = 1\n", "a = 2\nb = 1\n", "a = 1\nb = 2\n", "a = 2\nb = 2\n"}));
}

TEST(Infer, MergesDifferentWordsOfALine) {
  expect_merge({"k<<<grid, 128>>>(x);\n", "k<<<blocks, 128>>>(x);\n", "k<<<grid, 256>>>(x);\n"},
               "k<<<blocks, 256>>>(x);\n", "words");
  expect_merge({"one two\n", "uno two\n", "one dos\n"}, "uno dos\n", "words");
  expect_merge({"use a\n", "use a, b\n", "use a, c\n"}, "use a, b, c\n", "words");
}

TEST(Infer, NeverPicksASide) {
  expect_refusal({"n = 1\n", "n = 2\n", "n = 3\n"}, "in different ways, at line");
  expect_refusal({"v 1.2.3\n", "v 1.1.3\n", "v 1.2.4\n"}, "in different ways, at line");
  expect_refusal({"if a < b\n", "if a > b\n", "if a <= b\n"}, "in different ways, at line");
  expect_refusal({"top\nn = 1\nend\n", "top\nend\n", "top\nn = 2\nend\n"}, "in different ways, at line");
  expect_refusal({"top\nn = 1\nend\n", "top\nn = 2\nend\n", "top\nend\n"}, "in different ways, at line");
}

TEST(Infer, DoesNotPassAnArgumentTwice) {
  expect_refusal({"f(a, b, c)\n", "f(a, b, size, c)\n", "f(size, a, b, c)\n"}, "in different ways, at line");
}

TEST(Infer, DoesNotReplaceANameHalfway) {
  expect_refusal({"f(old, 1, 2)\n", "f(old, 1, old)\n", "f(fresh, 1, 2)\n"}, "in different ways, at line");
}

TEST(Infer, RefusesACopyOfALineThatTheTargetWordsDifferently) {
  const std::string rest = "\nkeep\n\n";
  expect_refusal({"def a(x: int):\n" + rest + "n = 1\n", "def a(x):\n" + rest + "n = 2\n",
                  "def a(x: int):\n" + rest + "n = 1\ndef a(x: int):\n"},
                 "adds another copy");
}

TEST(Infer, KeepsBothInsertions) {
  expect_merge({"top\n\nend\n", "top\n\nours\nend\n", "top\n\ntheirs\nend\n"}, "top\n\nours\ntheirs\nend\n",
               "both-insert");
}

TEST(Infer, KeepsASortedListSorted) {
  expect_merge({"import a\nimport z\n", "import a\nimport m\nimport z\n", "import a\nimport c\nimport z\n"},
               "import a\nimport c\nimport m\nimport z\n", "both-insert");
}

TEST(Infer, KeepsAnInsertionWithTheBlockThatItContinues) {
  expect_merge({"def a():\n  x()\n", "def a():\n  x()\ndef b():\n  y()\n", "def a():\n  x()\n  z()\n"},
               "def a():\n  x()\n  z()\ndef b():\n  y()\n", "both-insert");
}

TEST(Infer, RefusesRivalInsertions) {
  expect_refusal({"top\n", "top\nlimit = 1\n", "top\nlimit = 2\n"}, "each add their own `limit =`");
}

TEST(Infer, MakesASharedEditOnce) {
  expect_merge({"a = 1\nb = 1\n", "a = 2\nb = 1\n", "a = 2\nb = 2\n"}, "a = 2\nb = 2\n", "same-edit");
  expect_merge({"top\nx\ny\nend\n", "top\ny\nend\n", "top\nend\n"}, "top\nend\n", "both-remove");
}

TEST(Infer, InsertsAtTheEdgeOfLinesThatTheTargetLacksButNotAmongThem) {
  expect_merge({"top\nx\n\nend\n", "top\nend\n", "top\nx\nnew\n\nend\n"}, "top\nnew\nend\n",
               "missing-context");
  expect_refusal({"top\nx\ny\nend\n", "top\nend\n", "top\nx\nnew\ny\nend\n"}, "in different ways, at line");
}

TEST(Infer, RefusesToInsertIntoABlockThatTheTargetLacks) {
  expect_refusal({"def a():\n  x()\ndef b():\n  y()\n", "def a():\n  x()\n",
                  "def a():\n  x()\ndef b():\n  y()\n  z()\n"},
                 "`z()` would end up in another block");
}

TEST(Infer, FollowsTheTargetsIndentation) {
  expect_merge({"def f():\n  a(1)\n  b(1)\n", "def f():\n  with lock:\n    a(1)\n    b(1)\n",
                "def f():\n  a(2)\n  c()\n  b(1)\n"},
               "def f():\n  with lock:\n    a(2)\n    c()\n    b(1)\n", "white-space+indentation");
  expect_merge({"f {\n    a;\n}\n", "f {\n\ta;\n}\n", "f {\n    a;\n    b;\n}\n"}, "f {\n\ta;\n\tb;\n}\n",
               "indentation");
}

TEST(Infer, DoesNotGuessWhetherANewLastLineIsInsideTheTargetsBlock) {
  expect_refusal({"def f():\n  a()\n  b()\n", "def f():\n  if x:\n    a()\n    b()\n",
                  "def f():\n  a()\n  b()\n  c()\n"},
                 "another block");
}

TEST(Infer, KeepsTheTargetsWrapping) {
  expect_merge({"call(first,\n  second)\n", "call(first, second)\n", "call(first,\n  other)\n"},
               "call(first, other)\n", "white-space");
}

TEST(Infer, KeepsTheTargetsLineEnds) {
  EXPECT_EQ(infer({"a\nb\n",
                   "\xEF\xBB\xBF"
                   "a\r\nb",
                   "a\nnew\nb\n"})
                .merged,
            "\xEF\xBB\xBF"
            "a\r\nnew\r\nb");
}

TEST(Infer, DoesNotTakeAMovedLineForARemovedOne) {
  const std::string rest = "p()\nq()\nr()\n";
  expect_refusal({"top\nleak()\nlog()\n" + rest, "top\nlog()\n" + rest + "leak()\n", "top\n" + rest},
                 "in different ways, at line");
}

TEST(Infer, RemovesALineThatTheTargetOnlyRespaced) {
  expect_merge({"{\n  a;\n  b;\n}\n", "{\n\ta;\n\tb;\n}\n", "{\n  a;\n}\n"}, "{\n\ta;\n}\n", "white-space");
  expect_refusal({"a()\nb()\n", "if x:\n  a()\nb()\n", "b()\n"}, "in different ways, at line");
}

TEST(Infer, DoesNotChooseBetweenTwoSpacingsOfAString) {
  expect_refusal({"cut(\"a b\")\n", "cut(\"a  b\")\n", "cut(\"a\tb\")\n"}, "in different ways, at line");
  expect_merge({"\"a\" = 1\n", "\"a\"  = 1\n", "\"a\"   = 2\n"}, "\"a\"   = 2\n", "white-space");
}

TEST(Infer, MergesNoWordsIntoARewrittenPassage) {
  expect_refusal({"open(a)\nsend(to, data, 1)\nclose(a)\n", "open(a)\nsend(to, data, 2)\nclose(a)\n",
                  "post(to, data, 1)\n"},
                 "rewrites several lines");
}

TEST(Infer, LeavesOtherCodeThatLiesWithinARemoval) {
  const std::string base = "top\ndef a():\n  x()\ndef b():\n  y(2)\nend\n";
  std::string older = replace_all(base, "  y(2)\n", "  z()\n  y(1)\n");
  expect_merge({base, older, "top\nend\n"}, "top\nend\n", "older-form",
               {.at_merge_base = [&] { return older; }});
  std::string more = replace_all(older, "def b", "def kept():\n  k()\ndef b");
  expect_refusal({base, more, "top\nend\n"}, "in different ways, at line",
                 {.at_merge_base = [&] { return more; }});
}

TEST(Infer, RemovesAnOlderFormOnlyIfTheTargetDidNotWriteIt) {
  const Versions versions{"top\nold(2)\nend\n", "top\nold(1)\nend\n", "top\nend\n"};
  expect_merge(versions, "top\nend\n", "older-form", {.at_merge_base = [] { return "top\nold(1)\nend\n"; }});
  expect_refusal(versions, "in different ways, at line",
                 {.at_merge_base = [] { return "top\nold(2)\nend\n"; }});
}

TEST(Infer, RefusesANameThatTheTargetsFileLacks) {
  expect_refusal(
      {"max_size = 1\n\na = 1\nb = 1\n", "\na = 2\nb = 1\n", "max_size = 1\n\na = 1\nb = max_size\n"},
      "`max_size`");
}

TEST(Infer, AsksWhetherTheTargetHasANameElsewhere) {
  const Versions versions{"a = 1\nb = 1\n", "a = 2\nb = 1\n", "a = 1\nb = clamp(1)\n"};
  const Evidence lacks_them{.path = "a.py",
                            .check_names = [](const NameSet& names) { return *names.begin(); }};
  expect_refusal(versions, "clamp", lacks_them);
  expect_merge(versions, "a = 2\nb = clamp(1)\n", "neighbours",
               {.path = "a.py", .check_names = [](const NameSet&) { return std::nullopt; }});
}

TEST(Infer, RefusesNewLinesInTheWordingThatTheTargetAvoids) {
  expect_refusal({"use lib/v2/a\n", "use lib/a\n", "use lib/v2/a\nuse lib/v2/b\n"}, "`v2`");
}

TEST(Infer, RefusesARenameThatWouldMissTheTargetsOwnUse) {
  expect_refusal({"old_name(1)\n", "old_name(1)\nx = old_name(2)\n", "new_name(1)\n"}, "`old_name`",
                 {.path = "a.py"});
}

TEST(Infer, RefusesANewLineBetweenTwoThatTheTargetWritesDifferently) {
  expect_refusal({"set a {x}\nset c {z}\n", "set a @x@\nset c @z@\n", "set a {x}\nset b {y}\nset c {z}\n"},
                 "above and below the new ones");
}

TEST(Infer, IsWarierOfNewLinesWhereTheBranchesAreFarApart) {
  const Versions versions{"x = 1\n\nkeep\n\na = 1\n", "x = 2\n\nkeep\n\na = 2\n",
                          "x = 1\n\nkeep\n\na = 1\nnew\n"};
  expect_merge(versions, "x = 2\n\nkeep\n\na = 2\nnew\n", "neighbours");
  expect_refusal(versions, "other files", {.other_conflicts = true});
}

}  // namespace
}  // namespace backhaul::textmerge
