#include "repair/test_outline.hpp"

#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::repair {
namespace {

using TextLines = std::vector<std::string_view>;

size_t indentation(std::string_view line) {
  return line.find_first_not_of(" \t");
}

bool is_comment(std::string_view line) {
  static const Pattern comment(R"(^\s*(?://|/\*|\*\s|--\s|#(?:$|[^\[])))");
  static const Pattern disabled_block(R"(^\s*#\s*if\s+0\b)");
  return comment.matches(line) && !disabled_block.matches(line);
}

/// The name of the test that starts at a line, in the forms of the common frameworks.
std::optional<std::string> declared_test(const TextLines& lines, size_t at) {
  static const Pattern declaration(
      R"(^\s*(?:(?:(?:async|public|static)\s+)*(?:def|void|function)\s+(test\w*))"
      R"(|func\s+(?:\([^)]*\)\s*)?((?:Test|Fuzz)\w+))"
      R"(|(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+(?:,\s*\w+)?))"
      R"(|(?:x?it|x?test|@test|test_expect_\w+|\w*TEST_CASE|SCENARIO)(?:\.\w+)*(?:\s+|\s*\(\s*))"
      R"re((?:"([^"$]+)"|'([^']+)'|\{([^}]+)\})\s*(?:[,){']|do\b))re"
      R"(|(test_\w+)\s*\(\)\s*\{))");
  static const Pattern attribute(R"(^\s*(?:#\[(?:\w+::)?test\b|@Test\b|\[(?:Test|Fact|Theory)\b))");
  static const Pattern function(R"(^\s*(?:\w+\s+)+(\w+)\s*\()");
  auto found = declaration.find(lines[at]);
  for (size_t back = 1; !found && back <= std::min<size_t>(at, 2); ++back) {
    if (attribute.matches(lines[at - back])) found = function.find(lines[at]);
  }
  if (!found) return std::nullopt;
  const auto name = std::find_if(found->begin() + 1, found->end(), [](auto group) { return !group.empty(); });
  return replace_all(*name, "DISABLED_", "");
}

/// The first of the decorators and attributes above a declaration, or else the declaration.
size_t start_of_test(const TextLines& lines, size_t declaration, size_t earliest) {
  static const Pattern decorator(R"(^\s*(?:@|#?\[))");
  const size_t depth = indentation(lines[declaration]);
  size_t start = declaration;
  for (size_t at = declaration; at-- > earliest && !trim(lines[at]).empty();) {
    if (indentation(lines[at]) > depth || trim(lines[at]).starts_with(')')) continue;
    if (!decorator.matches(lines[at])) break;
    start = at;
  }
  return start;
}

/// The first line after a declaration that is indented no further than it and is more than a bracket.
size_t end_of_test(const TextLines& lines, size_t declaration) {
  static const Pattern inside(R"(^\s*(?:$|[{})\]]))");
  size_t at = declaration + 1;
  while (at < lines.size() && (indentation(lines[at]) > indentation(lines[declaration]) ||
                               inside.matches(trim(lines[at])) || is_comment(lines[at])))
    ++at;
  return at;
}

/// An assertion's keywords, operators, numbers and strings.
std::string shape_of(std::string_view assertion) {
  static const Pattern token(R"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|#.*|//.*|[=!<>|&]+)");
  static const Pattern kept(
      R"((?i)^(?:[^a-z_#/]|(?:not|or|and|in|is|true|false|none|null|nil)$|assert|expect|require|check_|(?-i:to[A-Z])))");
  std::string shape;
  for (const auto& found : token.find_all(assertion)) {
    if (kept.matches(found[0]) && found[0] != "=") shape += replace_all(found[0], "'", "\"") + " ";
  }
  return shape;
}

long open_brackets(std::string_view text) {
  const auto count = [&](char bracket) { return std::count(text.begin(), text.end(), bracket); };
  return count('(') + count('[') - count(')') - count(']');
}

void outline_lines(const TextLines& lines, size_t start, size_t end, TestOutline& test) {
  static const Pattern skip(
      R"((?i)\b(?:skip(?:if|unless|test|f|now)?|xfail|importorskip|expectedFailure|GTEST_SKIP|test_expect_failure)\b)"
      R"(|(?-i:\bDISABLED_|@Disabled|@Ignore)|#\[ignore|^\s*x(?:it|test|describe)\b|^\s*#\s*if\s+0\b)"
      R"(|^\s*(?:return;?|exit 0|(?:sys\.)?exit\(0?\);?)\s*$)");
  static const Pattern assertion(
      R"(\b(?:assert|static_assert|ASSERT|EXPECT|REQUIRE|CHECK)|\bexpect\(|\brequire\.|\bt\.(?:Error|Fatal))"
      R"(|\.(?:raises|warns)\(|^\s*(?:\[\[? |test |grep |diff |cmp ))");
  constexpr size_t longest_assertion = 20;
  for (size_t at = start; at < end; ++at) {
    if (is_comment(lines[at])) continue;
    if (skip.matches(lines[at])) ++test.skips;
    if (!assertion.matches(lines[at]) || declared_test(lines, at)) continue;
    std::string whole(lines[at]);
    for (size_t more = 0; more < longest_assertion && at + 1 < end && open_brackets(whole) > 0; ++more)
      whole += lines[++at];
    ++test.assertions[shape_of(whole)];
  }
}

}  // namespace

void outline_tests(const std::string& path, std::string_view text, bool is_test_file, TestOutlines& tests) {
  const TextLines lines = split_lines(text);
  TestOutline outside;
  TestOutline& rest = is_test_file ? tests[path] : outside;
  rest.path = path;
  size_t done = 0;
  for (size_t at = 0; at < lines.size(); ++at) {
    const auto name = declared_test(lines, at);
    if (!name) continue;
    const size_t start = start_of_test(lines, at, done);
    outline_lines(lines, done, start, rest);
    done = end_of_test(lines, at);
    TestOutline& test = tests[*name];
    test.path = path;
    ++test.declarations;
    outline_lines(lines, start, done, test);
    at = done - 1;
  }
  outline_lines(lines, done, lines.size(), rest);
  // A file without declared tests is a test as a whole, such as a script or an expected output.
  if (done == 0) rest.declarations = 1;
}

}  // namespace backhaul::repair
