#include "repair/test_outline.hpp"

#include <set>

#include "concerns/language.hpp"
#include "steps/test_files.hpp"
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
  static const Pattern disabled_block(R"(^\s*#\s*if\s+0\b|^//go:build\b)");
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
  static const Pattern closing(R"(^\s*[)\]}])");
  const size_t depth = indentation(lines[declaration]);
  size_t start = declaration;
  for (size_t at = declaration; at-- > earliest && !trim(lines[at]).empty();) {
    if (indentation(lines[at]) > depth || closing.matches(lines[at])) continue;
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

/// An assertion's keywords, operators, numbers and strings, and the exceptions that it expects.
std::string shape_of(std::string_view assertion) {
  static const Pattern token(R"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|#.*|//.*|[=!<>|&]+)");
  static const Pattern kept(
      R"((?i)^(?:[^a-z_#/]|(?:not|or|and|in|is|true|false|none|null|nil)$|assert|expect|require|check_|(?-i:to[A-Z]))"
      R"(|(?-i:\w*(?:Error|Exception|Warning)$)))");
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

/// The blocks around a line that decide whether it runs, or whether its failure counts.
class Conditions {
public:
  /// Takes the next line of code.
  void read(std::string_view line) {
    static const Pattern opening(R"(^\s*(?:\}\s*)?(if|elif|else|unless|while|try|catch|except)\b(.*))");
    const size_t depth = indentation(line);
    if (trim(line) == "{") return;
    while (!open_.empty() && open_.back().first >= depth) open_.pop_back();
    if (const auto found = opening.find(line))
      open_.emplace_back(depth, std::string((*found)[1]) + " " + shape_of((*found)[2]));
  }

  [[nodiscard]] std::string shape() const {
    std::string text;
    for (const auto& block : open_) text += block.second;
    return text;
  }

private:
  std::vector<std::pair<size_t, std::string>> open_;  ///< The indentation and the shape of each.
};

/// `code` has the same lines as `lines`, but blank where they are a comment or in a long string.
void outline_lines(const TextLines& lines, const TextLines& code, size_t start, size_t end,
                   TestOutline& test) {
  static const Pattern skip(
      R"((?i)\b(?:skip(?:if|unless|test|f|now)?|xfail|importorskip|expectedFailure|GTEST_SKIP|test_expect_failure)\b)"
      R"(|(?-i:\bDISABLED_|@Disabled|@Ignore)|#\[ignore|^\s*x(?:it|test|describe)\b|^\s*#\s*if\s+0\b|^//go:build\b)"
      R"(|^\s*(?:return;?|exit 0|(?:sys\.)?exit\(0?\);?)\s*$)");
  static const Pattern assertion(
      R"(\b(?:assert|static_assert|ASSERT|EXPECT|REQUIRE|CHECK)|\bexpect\(|\brequire\.|\bt\.(?:Error|Fatal))"
      R"(|\.(?:raises|warns)\(|^\s*(?:\[\[? |test |grep |diff |cmp ))");
  static const Pattern cases(
      R"(^\s*(?:@|#?\[)[\w.]*(?:parametrize|parameterized|ValueSource|InlineData|[Cc]ase)\b)");
  static const Pattern expected_by_tcl(R"(^\s*\}\s+(\{[^{}]*\}))");
  constexpr size_t longest_statement = 200;
  Conditions conditions;
  for (size_t at = start; at < end; ++at) {
    if (is_comment(lines[at])) continue;
    const bool is_code = !trim(code[at]).empty();
    if (is_code) conditions.read(code[at]);
    if (skip.matches(lines[at])) ++test.skips;
    if (const auto found = expected_by_tcl.find(lines[at])) ++test.assertions[std::string((*found)[1])];
    const bool lists_cases = cases.matches(lines[at]);
    if (!lists_cases && (!assertion.matches(lines[at]) || declared_test(lines, at))) continue;
    std::string whole(lines[at]);
    for (size_t more = 0; more < longest_statement && at + 1 < end && open_brackets(whole) > 0; ++more) {
      whole += lines[++at];
      if (skip.matches(lines[at]) && !is_comment(lines[at])) ++test.skips;
    }
    if (!lists_cases) {
      ++test.assertions[(is_code ? "" : "quoted ") + conditions.shape() + shape_of(whole)];
      continue;
    }
    // Each value counts on its own, so that more cases are no loss.
    for (const auto& value : split(shape_of(whole), ' ')) ++test.assertions["case " + value];
  }
}

/// The line that opens the class which a declaration is in, or nothing.
std::string_view class_around(const TextLines& code, size_t declaration) {
  const size_t depth = indentation(code[declaration]);
  for (size_t at = declaration; depth > 0 && at-- > 0;) {
    const std::string_view line = trim(code[at]);
    if (line.empty() || line.starts_with(')') || indentation(code[at]) >= depth) continue;
    return line.starts_with("class ") ? line : "";
  }
  return "";
}

}  // namespace

bool may_stop_running(std::string_view from, std::string_view to) {
  using steps::looks_like_test_file;
  const auto name = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  return concerns::language_of(from) != concerns::language_of(to) ||
         (looks_like_test_file(from) && !looks_like_test_file(to)) ||
         (looks_like_test_file(name(from)) && !looks_like_test_file(name(to)));
}

void outline_tests(const std::string& path, std::string_view text, bool is_test_file, TestOutlines& tests) {
  const TextLines lines = split_lines(text);
  const concerns::Language language = concerns::language_of(path);
  const std::string uncommented = concerns::without_comments(std::string(text), language);
  const TextLines code = split_lines(uncommented);
  std::set<std::pair<std::string_view, std::string>> defined;
  TestOutline outside;
  TestOutline& rest = is_test_file ? tests[path] : outside;
  rest.path = path;
  size_t done = 0;
  for (size_t at = 0; at < lines.size(); ++at) {
    const auto name = declared_test(lines, at);
    if (!name || trim(code[at]).empty()) continue;
    const size_t start = start_of_test(lines, at, done);
    outline_lines(lines, code, done, start, rest);
    done = end_of_test(lines, at);
    TestOutline& test = tests[*name];
    test.path = path;
    ++test.declarations;
    outline_lines(lines, code, start, done, test);
    if (language == concerns::Language::python) {
      // Only a class that is named as a test is collected, and a second definition replaces the first.
      const std::string_view owner = class_around(code, at);
      if ((!owner.empty() && !contains(owner, "Test")) || !defined.emplace(owner, *name).second) ++test.skips;
    }
    at = done - 1;
  }
  outline_lines(lines, code, done, lines.size(), rest);
  static const Pattern excludes_others(R"(\b(?:it|test|describe)\.only\(|(?m:^)\s*f(?:it|describe)\(['"])");
  if (excludes_others.matches(uncommented)) ++rest.skips;
  // A file without declared tests is a test as a whole, such as a script or an expected output.
  if (done == 0) rest.declarations = 1;
}

}  // namespace backhaul::repair
