#include "expectations.hpp"

namespace backhaul::textmerge {
namespace {

TEST(Duplicates, AStatementIsNotAddedTwice) {
  expect_refusal({"{\n  a();\n  b(1);\n}\n", "{\n  a();\n  unlock(m);\n  b(1);\n}\n",
                  "{\n  a();\n  b(2);\n  unlock(m);\n}\n"},
                 "`unlock");
  expect_refusal({"{\n  a(1);\n  b(1);\n  c();\n}\n", "{\n  n++;\n  a(2);\n  b(1);\n  c();\n}\n",
                  "{\n  a(1);\n  b(2);\n  c();\n  n++;\n}\n"},
                 "`n++;`");
}

TEST(Duplicates, ADefinitionIsNotAddedTwice) {
  expect_refusal({"a = 1\nb = 1\n\nz()\n", "def f(x):\n  p()\na = 2\nb = 1\n\nz()\n",
                  "a = 1\nb = 2\n\nz()\ndef f(y):\n  q()\n"},
                 "`f` twice");
  expect_refusal({"#pragma once\n", "#pragma once\n#define SIZE 8\n", "#pragma once\n#define SIZE 16\n"},
                 "`#define SIZE`");
  expect_refusal({"needs = [\n]\n", "needs = [\n  \"lib==1.2\",\n]\n", "needs = [\n  'lib>=2',\n]\n"},
                 "at the same place");
  expect_refusal({"import a\n", "import a\nfrom os import path\n", "import a\nfrom os import sep\n"},
                 "`from os`");
}

TEST(Duplicates, ANumberIsNotUsedTwice) {
  expect_refusal(
      {"enum {\n  A = 1,\n};\n", "enum {\n  A = 1,\n  T = 2,\n};\n", "enum {\n  A = 1,\n  S = 2,\n};\n"},
      "number `2`");
  expect_refusal({"#define A 0x10\n", "#define A 0x10\n#define T 0x20\n", "#define A 0x10\n#define S 0x20\n"},
                 "number `0x20`");
  expect_refusal({"0006_users\n", "0006_users\n0007_teams\n", "0006_users\n0007_sites\n"}, "number `0007`");
  expect_refusal({"class A:\n  code = 6\n", "class A:\n  code = 6\nclass T:\n  code = 7\n",
                  "class A:\n  code = 6\nclass S:\n  code = 7\n"},
                 "number `7`");
  expect_merge(
      {"enum {\n  A = 1,\n};\n", "enum {\n  A = 1,\n  B = 2,\n};\n", "enum {\n  A = 1,\n  C = 3,\n};\n"},
      "enum {\n  A = 1,\n  B = 2,\n  C = 3,\n};\n", "both-insert");
}

TEST(Duplicates, TwoChecksAtOnePlaceAreAlternatives) {
  expect_refusal({"def f(x):\n  g(x)\n", "def f(x):\n  if not x:\n    return\n  g(x)\n",
                  "def f(x):\n  if x is None:\n    fail()\n  g(x)\n"},
                 "at the same place");
}

TEST(Duplicates, OneExpressionIsNotFixedTwice) {
  expect_refusal({"if (n > size)\n", "if (n + 1 > size)\n", "if (n >= size)\n"},
                 "in different ways, at line");
  expect_refusal({"for (i = 0; i <= n; i++)\n", "for (i = 1; i <= n; i++)\n", "for (i = 0; i < n; i++)\n"},
                 "in different ways, at line");
  expect_refusal({"range(0, n)\n", "range(1, n)\n", "range(0, n - 1)\n"}, "in different ways, at line");
  expect_refusal({"if (ready == 0)\n", "if (!ready == 0)\n", "if (ready == 1)\n"},
                 "in different ways, at line");
  expect_refusal({"lib>=1.0,<3.0\n", "lib>=1.0,<2.0\n", "lib>=2.5,<3.0\n"}, "in different ways, at line");
  expect_merge({"if (n > size)\n", "if (count > size)\n", "if (n > size + 1)\n"}, "if (count > size + 1)\n",
               "words");
}

TEST(Duplicates, OneFixIsNotMadeOnTwoLines) {
  expect_refusal(
      {"n = len(s);\np = get(n);\n", "n = len(s) + 1;\np = get(n);\n", "n = len(s);\np = get(n + 1);\n"},
      "its own version of this fix");
  expect_refusal({"a()\nb(1)\n", "a()\nif (p) drop(p)\nb(1)\n", "a()\nb(2)\ndrop(p)\n"},
                 "its own version of this fix");
  expect_refusal({"t = read()\nshow(t)\n", "t = quote(read())\nshow(t)\n", "t = read()\nshow(quote(t))\n"},
                 "its own version of this fix");
}

TEST(Duplicates, AnItemIsNotAddedToAListTwice) {
  expect_refusal({"x = [[], [\"a\"]]\n", "x = [[], [\"a\"], [b\"a\"], [b\"c\", b\"d\"]]\n",
                  "x = [[], [\"a\"], [b\"a\"]]\n"},
                 "in different ways, at line");
  expect_refusal({"f(a)\n", "f(a, n=1)\n", "f(a, b)\n"}, "in different ways, at line");
  expect_refusal({"use a\n", "use a, b, c\n", "use a, c, d\n"}, "in different ways, at line");
}

TEST(Duplicates, AChecksumStaysWithItsVersion) {
  expect_refusal(
      {"version: 3.1\nsha256: 1a2b3c\n", "version: 2.9\nsha256: 1a2b3c\n", "version: 3.1\nsha256: 4d5e6f\n"},
      "checksum", {.path = "recipe.yml"});
  expect_refusal(
      {"TOOL=3.1\nTOOL_MD5=1a2b3c\n", "TOOL=3.1\nTOOL_MD5=4d5e6f\n", "TOOL=3.2\nTOOL_MD5=1a2b3c\n"},
      "checksum");
}

}  // namespace
}  // namespace backhaul::textmerge
