#include "expectations.hpp"

namespace backhaul::textmerge {
namespace {

TEST(Placement, AnAnnotationDoesNotPassToTheNextDefinition) {
  expect_refusal({"def old():\n  a()\n\ndef kept():\n  b()\n", "def kept():\n  b()\n",
                  "@retry(\n  3)\ndef old():\n  a()\n\ndef kept():\n  b()\n"},
                 "other code");
  expect_refusal({"void a() {}\nvoid b() {}\n", "void b() {}\n", "__device__\nvoid a() {}\nvoid b() {}\n"},
                 "other code");
  expect_refusal({"{\na();\nb();\n}\n", "{\nb();\n}\n", "{\nif (ready)\na();\nb();\n}\n"}, "other code");
  expect_refusal({"struct A;\nstruct B;\n", "struct B;\n", "#[derive(Copy)]\nstruct A;\nstruct B;\n"},
                 "other code");
  expect_refusal({"class T {\n  void A() {}\n  void B() {}\n}\n", "class T {\n  void B() {}\n}\n",
                  "class T {\n  [Obsolete]\n  void A() {}\n  void B() {}\n}\n"},
                 "other code");
  expect_refusal({"int a;\nlong b;\n", "long b;\n", "// Never negative.\nint a;\nlong b;\n"}, "other code");
  expect_refusal({"def fresh(x):\n  a()\n", "def other(x):\n  a()\n", "@cached\ndef fresh(x):\n  a()\n"},
                 "other code");
}

TEST(Placement, AnAnnotationStaysWithAnEditedDefinition) {
  expect_merge({"def f(x):\n  a()\n", "def f(x, y):\n  a()\n", "@cached\ndef f(x):\n  a()\n"},
               "@cached\ndef f(x, y):\n  a()\n", "neighbours");
}

TEST(Placement, NothingComesBetweenAnAnnotationAndItsDefinition) {
  expect_refusal({"x = 1\n\ndef f():\n  a()\n", "x = 1\n\n@cached\ndef f():\n  a()\n",
                  "x = 1\n\ndef g():\n  b()\n\ndef f():\n  a()\n"},
                 "other code");
}

TEST(Placement, ACaseKeepsItsBody) {
  expect_refusal(
      {"switch (k) {\ncase A:\n  a();\n  break;\ncase B:\n  b();\n}\n", "switch (k) {\ncase B:\n  b();\n}\n",
       "switch (k) {\ncase C:\ncase A:\n  a();\n  break;\ncase B:\n  b();\n}\n"},
      "other code");
  expect_refusal({"switch (k) {\ncase A:\na();\ncase B:\nb();\n}\n", "switch (k) {\ncase A:\na();\n}\n",
                  "switch (k) {\ncase A:\na();\ncase B:\nb();\nc();\n}\n"},
                 "another block");
  expect_refusal({"switch (k) {\ncase A:\n  a();\n}\n", "switch (k) {\ncase T:\ncase A:\n  a();\n}\n",
                  "switch (k) {\ncase S:\n  s();\n  break;\ncase A:\n  a();\n}\n"},
                 "other code");
}

TEST(Placement, ALineStaysInItsSection) {
  expect_refusal({"[net]\nport = 1\n[tls]\ncert = a\n", "[net]\nport = 1\n",
                  "[net]\nport = 1\n[tls]\ncert = a\nverify = no\n"},
                 "another block", {.path = "app.ini"});
  expect_refusal({"[net]\nport = 1\n", "[net]\nport = 1\n[tls]\ncert = a\n", "[net]\nport = 1\nwait = 5\n"},
                 "another block", {.path = "app.conf"});
  expect_refusal(
      {"class A {\n public:\n int a;\n private:\n int b;\n};\n", "class A {\n public:\n int a;\n};\n",
       "class A {\n public:\n int a;\n private:\n int b;\n int c;\n};\n"},
      "another block");
  expect_refusal({"[tls]\n", "[log]\n", "[tls]\nverify = no\n"}, "another block", {.path = "app.conf"});
  expect_refusal({"# Use\n\nRun it.\n\n## Cache\n\nKept.\n", "# Use\n\nRun it.\n",
                  "# Use\n\nRun it.\n\n## Cache\n\nKept.\nClear it daily.\n"},
                 "another block", {.path = "a.md"});
  expect_refusal({"FROM a\nRUN b\nFROM c\n", "FROM a\nRUN b\n", "FROM a\nRUN b\nFROM c\nUSER root\n"},
                 "another block", {.path = "Dockerfile"});
}

TEST(Placement, ALineStaysInItsConditionStringOrComment) {
  expect_refusal({"#if GPU\na();\n#endif\n", "a();\n", "#if GPU\na();\nsync();\n#endif\n"}, "another block");
  expect_refusal({"#if GPU\na();\n#endif\n", "#if GPU\na();\n#else\ncpu();\n#endif\n",
                  "#if GPU\na();\nsync();\n#endif\n"},
                 "another block");
  expect_refusal({"def f():\n  \"\"\"One.\n  \"\"\"\n  a()\n", "def f():\n  a()\n",
                  "def f():\n  \"\"\"One.\n  Two.\n  \"\"\"\n  a()\n"},
                 "in different ways, at line");
  expect_refusal({"/*\nold\n*/\nx;\n", "old\nx;\n", "/*\nold\nnote\n*/\nx;\n"}, "another block");
}

TEST(Placement, ALineStaysInItsBraces) {
  expect_refusal({"while (a) {\n  b();\n}\nc();\n", "while (a)\n  b();\nc();\n",
                  "while (a) {\n  b();\n  d();\n}\nc();\n"},
                 "another block");
}

TEST(Placement, AClauseFollowsTheOneThatItWasWrittenAfter) {
  expect_refusal({"try:\n  a()\nd()\n", "try:\n  a()\nfinally:\n  b()\nd()\n",
                  "try:\n  a()\nexcept OSError:\n  c()\nd()\n"},
                 "another block");
  expect_refusal(
      {"if (a)\n  b();\nd();\n", "if (a)\n  b();\nlog();\nd();\n", "if (a)\n  b();\nelse\n  c();\nd();\n"},
      "another block");
}

TEST(Placement, NothingIsAddedAfterAReturn) {
  expect_refusal({"def f():\n  a()\n", "def f():\n  a()\n  return 1\n", "def f():\n  a()\n  sync()\n"},
                 "after the line above");
}

TEST(Placement, ListsAndContinuedLinesKeepTheirSeparators) {
  expect_refusal(
      {"x = [\n  \"a\",\n  \"z\"\n]\n", "x = [\n  \"a\"\n]\n", "x = [\n  \"a\",\n  \"m\",\n  \"z\"\n]\n"},
      "after the line above");
  expect_refusal({"x = [\n]\n", "x = [\n  \"t\"\n]\n", "x = [\n  \"s\"\n]\n"}, "after the line above");
  expect_refusal({"cc a \\\nz\nrun\n", "cc a\nrun\n", "cc a \\\nm \\\nz\nrun\n"}, "after the line above");
}

TEST(Placement, ABlockIsNotEmptied) {
  expect_refusal({"if a:\n  b()\n  # why\n  c()\nd()\n", "if a:\n  c()\nd()\n", "if a:\n  b()\nd()\n"},
                 "under `if a:` would be empty");
  expect_refusal({"a();\nb();\nc();\n", "a();\nc();\n", "a();\n#if GPU\nb();\n#endif\nc();\n"},
                 "would be empty");
  expect_refusal({"on:\n  push: 1\n  pull: 2\n", "on:\n  pull: 2\n", "on:\n  push: 1\n"}, "would be empty",
                 {.path = "ci.yml"});
}

}  // namespace
}  // namespace backhaul::textmerge
