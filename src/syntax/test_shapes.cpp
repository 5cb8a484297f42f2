#include "syntax/test_shapes.hpp"

#include <algorithm>
#include <set>

#include "syntax/test_definitions.hpp"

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

/// `bare` is the statement without what its strings say.
void add_statement(TestShape& test, const std::string& statement, const std::string& bare) {
  static const Pattern skip(
      R"((?i)\b(?:skip(?:if|unless|test|f|now)?|xfail|importorskip|expectedFailure|GTEST_SKIP|disabled)\b)"
      R"(|^(?:@|#\[)(?:ignore|should_panic)|^x(?:it|test|describe)\b|\.only\(|^#? *if \(?(?:false|0)\b|^(?:\} *)?(?:except|catch)\b)"
      R"(|^(?:return;?|exit 0|(?:sys\.)?exit\(0?\);?)$|\|\| *true\b)");
  static const Pattern assertion(
      R"(\b(?:assert|static_assert|ASSERT|EXPECT|REQUIRE|CHECK)|\bexpect\(|\brequire\.|\bt\.(?:Error|Fatal))"
      R"(|\.(?:raises|warns)\(|^(?:if|\[\[?|test|grep|diff|cmp) |^\} \{)");
  static const Pattern cases(
      R"(^(?:@|#?\[)[\w.]*(?:parametrize|parameterized|ValueSource|InlineData|[Cc]ase)\b)");
  if (skip.matches(bare)) ++test.skips;
  // Each value counts on its own, so that more cases are no loss.
  if (cases.matches(bare)) return append(test.assertions, constants_of(statement));
  if (assertion.matches(bare)) test.assertions.push_back(join(constants_of(statement), " "));
}

}  // namespace

std::map<std::string, TestShape> read_tests(const Code& code, bool is_test_file) {
  std::map<std::string, TestShape> tests;
  std::vector<TestShape*> owners(code.lines().size());
  if (is_test_file) std::ranges::fill(owners, &tests[""]);
  std::set<std::pair<std::string, std::string>> defined;
  for (const auto& found : find_tests(code).definitions) {
    if (found.name.empty()) continue;
    TestShape& test = tests[found.name];
    // A second definition in one place replaces the first.
    ++(defined.emplace(found.group, found.name).second ? test.definitions : test.skips);
    std::fill(owners.begin() + static_cast<long>(found.start), owners.begin() + static_cast<long>(found.end),
              &test);
  }
  for (size_t line = 0; line < owners.size(); ++line) {
    TestShape* const owner = owners[line];
    std::string statement(trim(code.lines()[line]));
    std::string bare(trim(code.bare_lines()[line]));
    // A bracket that is left open by a line that ends in `{` holds a block, and not the statement's rest.
    for (long open = open_brackets(code.bare_lines()[line]);
         open > 0 && !statement.ends_with('{') && line + 1 < code.lines().size();
         open += open_brackets(code.bare_lines()[line])) {
      statement.append(" ").append(trim(code.lines()[++line]));
      bare.append(" ").append(trim(code.bare_lines()[line]));
    }
    // An assertion may load a module among its arguments.
    const bool is_import = code.language.import.matches(statement.substr(0, statement.find('(')));
    if (owner != nullptr && !is_import) add_statement(*owner, statement, bare);
  }
  if (is_test_file && defined.empty() && !tests[""].assertions.empty()) tests[""].definitions = 1;
  return tests;
}

}  // namespace backhaul::syntax
