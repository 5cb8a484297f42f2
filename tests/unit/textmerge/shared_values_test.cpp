#include "expectations.hpp"

namespace backhaul::textmerge {
namespace {

std::string function_ending_in(const std::string& lines) {
  return "void f() {\n  begin();\n" + lines + "}\n";
}

TEST(SharedValues, StatementsOnOneVariableAreNotPutInAGuessedOrder) {
  const auto refuses = [](const std::string& one, const std::string& other, const std::string& variable) {
    const std::string base = function_ending_in("");
    expect_refusal({base, function_ending_in(one), function_ending_in(other)},
                   "statements that use " + variable);
    expect_refusal({base, function_ending_in(other), function_ending_in(one)},
                   "statements that use " + variable);
  };
  refuses("  free(p);\n", "  log(p->x, 1);\n", "`p`");
  refuses("  zfree(s->name);\n", "  free(s->name);\n", "`name`");
  refuses("  n, err = read(2)\n", "  if err != nil {\n    stop()\n  }\n", "`err`");
  refuses("  mu.Lock()\n", "  mu.RLock()\n", "`mu`");
}

TEST(SharedValues, StatementsOnDifferentVariablesAreBothKept) {
  expect_merge(
      {function_ending_in(""), function_ending_in("  s->a = n;\n"), function_ending_in("  s->b = n;\n")},
      function_ending_in("  s->a = n;\n  s->b = n;\n"), "both-insert");
}

TEST(SharedValues, ANumberIsNotReplacedInTwoWays) {
  expect_refusal({"char b[16];\nread(b, 16);\n", "char b[8];\nread(b, 16);\n", "char b[16];\nread(b, 15);\n"},
                 "replace `16`");
  expect_merge({"a = 16\nb = 20\n", "a = 8\nb = 20\n", "a = 16\nb = 15\n"}, "a = 8\nb = 15\n", "neighbours");
}

}  // namespace
}  // namespace backhaul::textmerge
