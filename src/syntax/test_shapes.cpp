#include "syntax/test_shapes.hpp"

namespace backhaul::syntax {
namespace {

/// A statement's keywords, operators, numbers and strings, and the exceptions that it expects.
Strings constants_of(std::string_view statement) {
  static const Pattern token(R"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|[=!]=+|[!<>|&*][=|&]?)");
  static const Pattern kept(
      R"((?i)^(?:[^a-z_]|(?:not|or|and|in|is|true|false|none|null|nil)$|assert|expect|require|check_))"
      R"(|(?-i:^to[A-Z]|(?:Error|Exception|Warning)$))");
  Strings constants;
  for (const auto& found : token.find_all(statement)) {
    if (kept.matches(found[0])) constants.push_back(replace_all(found[0], "'", "\""));
  }
  return constants;
}

void add_statement(TestShape& test, const std::string& statement) {
  static const Pattern skip(
      R"((?i)\b(?:skip(?:if|unless|test|f|now)?|xfail|importorskip|expectedFailure|GTEST_SKIP|disabled)\b)"
      R"(|^(?:@|#\[)ignore|^x(?:it|test|describe)\b|\.only\(|^#? *if \(?(?:false|0)\b|^(?:\} *)?(?:except|catch)\b)"
      R"(|^(?:return;?|exit 0|(?:sys\.)?exit\(0?\);?)$|\|\| *true\b)");
  static const Pattern assertion(
      R"(\b(?:assert|static_assert|ASSERT|EXPECT|REQUIRE|CHECK)|\bexpect\(|\brequire\.|\bt\.(?:Error|Fatal))"
      R"(|\.(?:raises|warns)\(|^(?:if|\[\[?|test|grep|diff|cmp) |^\} \{)");
  static const Pattern cases(
      R"(^(?:@|#?\[)[\w.]*(?:parametrize|parameterized|ValueSource|InlineData|[Cc]ase)\b)");
  if (skip.matches(statement)) ++test.skips;
  // Each value counts on its own, so that more cases are no loss.
  if (cases.matches(statement)) return append(test.assertions, constants_of(statement));
  if (assertion.matches(statement)) test.assertions.push_back(join(constants_of(statement), " "));
}

}  // namespace

std::map<std::string, TestShape> read_tests(const Code& code, bool is_test_file) {
  static const Pattern named_as_test(R"((?i)^test|test$)");
  std::map<std::string, TestShape> tests;
  const auto name_of = [](const Scope& scope) { return scope.empty() ? "" : scope.back(); };
  Strings waiting;
  for (size_t line = 0; line < code.lines().size(); ++line) {
    const Scope& scope = code.scope_of(line);
    std::string statement(trim(code.lines()[line]));
    // A bracket that is left open by a line that ends in `{` holds a block, and not the statement's rest.
    for (long open = open_brackets(code.bare_lines()[line]);
         open > 0 && !statement.ends_with('{') && line + 1 < code.lines().size();
         open += open_brackets(code.bare_lines()[line]))
      statement.append(" ").append(trim(code.lines()[++line]));
    // A decorator belongs to what follows it.
    waiting.push_back(statement);
    if (starts_with_any(statement, {"@", "#["}) && !statement.ends_with('{')) continue;
    if (is_test_file ||
        std::ranges::any_of(scope, [](const auto& name) { return named_as_test.matches(name); })) {
      for (const auto& each : waiting) add_statement(tests[name_of(scope)], each);
    }
    waiting.clear();
  }
  std::erase_if(tests, [](const auto& item) {
    return !item.first.empty() && item.second.assertions.empty() && !named_as_test.matches(item.first);
  });
  for (const auto& [scope, count] : code.outline().scopes()) {
    // A second definition in one place replaces the first.
    if (!tests.contains(name_of(scope))) continue;
    ++tests[name_of(scope)].definitions;
    tests[name_of(scope)].skips += count - 1;
  }
  return tests;
}

}  // namespace backhaul::syntax
