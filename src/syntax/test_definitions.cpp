#include "syntax/test_definitions.hpp"

#include <algorithm>

#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::syntax {
namespace {

/// The line after the statement or block that starts at `first`.
size_t end_of_item(const Code& code, size_t first) {
  const Pieces& lines = code.bare_lines();
  size_t end = first + 1;
  for (size_t line = end; line < lines.size(); ++line) {
    const std::string_view text = trim(lines[line]);
    if (text.empty() || (text.starts_with('#') && !text.starts_with("#["))) continue;
    const bool goes_on =
        depth(lines[line]) == depth(lines[first]) && starts_with_any(text, {"{", "}", ")", "]"});
    if (depth(lines[line]) <= depth(lines[first]) && !goes_on) break;
    end = line + 1;
  }
  return end;
}

std::string declared_name(std::string_view line) {
  static const Shape function = R"(\b(?:fn|def|class|struct|enum|trait|mod|type|macro_rules!)\s+(\w+))";
  static const Shape called = R"((?:(\w+)|`([^`]+)`)\s*\([^@]*$)";
  const std::string name = function.captured(line);
  return name.empty() ? called.captured(line) : name;
}

/// The test that `line` opens, if it does. `is_marked` says that a decorator made a test of it.
std::optional<TestDefinition> test_at(const Code& code, size_t line, bool is_marked) {
  const std::string_view text = trim(code.lines()[line]).substr(0, longest_line);
  if (!is_marked && !code.language.test.matches(text)) return std::nullopt;
  // Among other code, that shape makes a test only in the module of tests.
  if (const Scope& around = code.scope_of(line);
      !is_marked && code.language.has_inline_tests &&
      (around.empty() || !is_one_of(around.back(), {"test", "tests"})))
    return std::nullopt;
  TestDefinition test{.name = is_marked ? declared_name(text) : code.language.test.captured(text),
                      .end = end_of_item(code, line)};
  static const Pattern in_suite(R"(^(\w+)\.(\w+)$)");
  if (const auto found = contains(text, test.name) ? std::nullopt : in_suite.find(test.name)) {
    test.group = (*found)[1];
    test.name = std::string((*found)[2]);
  } else if (const Scope& scope = code.scope_of(line); scope.size() > 1) {
    test.group = scope[scope.size() - 2];
  }
  if (test.name.empty()) test.end = code.lines().size();
  return test;
}

void mark_inline(TestsOfFile& tests, size_t start, size_t end) {
  for (size_t line = start; line < end; ++line) tests.is_inline_test[line] = true;
}

void add_functions(const Code& code, TestsOfFile& tests) {
  const Language& language = code.language;
  size_t start = 0;
  bool is_marked = false;
  bool is_test_code = false;
  bool is_fixture = false;
  for (size_t line = 0; line < code.lines().size(); ++line) {
    const std::string_view text = trim(code.lines()[line]);
    if (text.empty()) {
      if (start == line) ++start;
      continue;
    }
    is_marked = is_marked || language.test_mark.matches(text);
    is_test_code = is_test_code || language.test_code.matches(text);
    const bool is_decorator = starts_with_any(text, {"@", "#["}) || language.test_mark.matches(text);
    if (is_decorator && !text.ends_with('{') && !text.ends_with('}')) {
      is_fixture = is_fixture || count_word(code.bare_lines()[line], "fixture") > 0;
      line = end_of_item(code, line) - 1;
      continue;
    }
    if (is_test_code || (is_marked && language.has_inline_tests))
      mark_inline(tests, start, end_of_item(code, line));
    if (auto test = test_at(code, line, is_marked); test && !is_fixture) {
      test->start = test->name.empty() ? 0 : start;
      test->is_inline = language.has_inline_tests;
      tests.definitions.push_back(*test);
    }
    start = line + 1;
    is_marked = is_test_code = is_fixture = false;
  }
}

/// A comment or docstring with an example in it is a test, named after what it describes.
void add_examples(const Code& code, TestsOfFile& tests) {
  const Pieces written = split_lines(code.text);
  const Pieces& lines = code.lines();
  const auto is_prose = [&](size_t line) { return is_one_of(trim(lines[line]), {"", "r"}); };
  for (size_t start = 0, end = 0; start < lines.size(); start = end + 1) {
    bool has_example = false;
    bool is_fenced = false;
    for (end = start; end < lines.size() && is_prose(end); ++end) {
      const bool is_fence = contains(written[end], "```");
      has_example =
          has_example || (!(is_fenced && is_fence) && code.language.example.matches(trim(written[end])));
      is_fenced = is_fenced != is_fence;
    }
    if (!has_example) continue;
    mark_inline(tests, start, end);
    TestDefinition test{.start = start, .end = end, .is_inline = true};
    if (code.language.indentation_is_syntax) {
      if (start > 0 && !code.scope_of(start - 1).empty()) test.name = code.scope_of(start - 1).back();
    } else {
      size_t item = end;
      while (item < lines.size() && trim(lines[item]).starts_with("#[")) ++item;
      if (item < lines.size() && !trim(written[start]).starts_with("//!"))
        test.name = declared_name(lines[item]);
    }
    while (test.start < end && is_blank(written[test.start])) ++test.start;
    while (test.end > test.start && is_blank(written[test.end - 1])) --test.end;
    tests.definitions.push_back(test);
  }
}

}  // namespace

TestsOfFile find_tests(const Code& code) {
  TestsOfFile tests{.is_inline_test = std::vector<bool>(code.lines().size())};
  if (!code.language.is_code()) return tests;
  add_functions(code, tests);
  // A `main` beside named tests only runs them.
  if (std::ranges::any_of(tests.definitions, [](const auto& test) { return !test.name.empty(); }))
    std::erase_if(tests.definitions, [](const auto& test) { return test.name.empty(); });
  add_examples(code, tests);
  return tests;
}

std::string inline_tests_in(const Code& code) {
  const std::vector<bool> is_test = find_tests(code).is_inline_test;
  const Pieces lines = split_lines(code.text);
  std::string text;
  for (size_t line = 0; line < lines.size(); ++line) text += is_test[line] ? lines[line] : "";
  return text;
}

}  // namespace backhaul::syntax
