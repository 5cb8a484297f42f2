#include "cases/test_files.hpp"

#include <algorithm>

#include "git/line_diff.hpp"
#include "syntax/language.hpp"
#include "util/paths.hpp"
#include "util/pattern.hpp"

namespace backhaul::cases {
namespace {

/// A larger file is data, and is not searched for tests.
constexpr size_t largest_source = size_t{4} << 20U;

std::string source_text(const git::Objects& objects, const std::optional<git::Entry>& entry) {
  std::string text = objects.content(entry);
  return text.size() > largest_source || git::is_binary(text) ? "" : text;
}

std::string added_lines_of(std::string_view before, std::string_view after) {
  const syntax::Pieces lines = split_lines(after);
  std::string added;
  for (const auto& hunk : git::diff_lines(before, after))
    added += syntax::concat(std::span(lines).subspan(hunk.after.start, hunk.after.end - hunk.after.start));
  return added;
}

/// Whether lines were added to the test, or taken from it.
bool changes_test(const git::Hunk& hunk, const syntax::TestDefinition& test, const syntax::Pieces& lines) {
  const auto start = static_cast<size_t>(hunk.after.start);
  const auto end = static_cast<size_t>(hunk.after.end);
  if (start == end) return test.start < start && start < test.end;
  for (size_t line = std::max(start, test.start); line < std::min(end, test.end); ++line) {
    if (syntax::has_words(lines[line])) return true;
  }
  return false;
}

/// The lines of `text` that are not those of inline tests.
std::string without_tests(std::string_view text, const std::vector<bool>& is_test) {
  const syntax::Pieces lines = split_lines(text);
  std::string code;
  for (size_t line = 0; line < lines.size(); ++line) code += is_test[line] ? "" : lines[line];
  return code;
}

/// The old code with the new inline tests. Only code is compared with code, or a test's `}` could stand in
/// for a function's.
std::string with_changed_tests(const TestFile& file, const std::vector<bool>& is_test) {
  const std::string old_code = without_tests(
      file.old_text, syntax::find_tests({file.old_text, syntax::language_of(file.path)}).is_inline_test);
  const syntax::Pieces old_lines = split_lines(old_code);
  const auto hunks = git::diff_lines(old_code, without_tests(file.text, is_test), git::Algorithm::patience);
  const syntax::Pieces lines = split_lines(file.text);
  std::string text;
  auto hunk = hunks.begin();
  long code_line = 0;
  long replaced_until = 0;
  const auto undo_hunk = [&] {
    if (hunk == hunks.end() || hunk->after.start != code_line) return;
    for (long line = hunk->before.start; line < hunk->before.end; ++line) text += old_lines[line];
    replaced_until = (hunk++)->after.end;
  };
  for (size_t line = 0; line < lines.size(); ++line) {
    if (!is_test[line]) undo_hunk();
    if (is_test[line] || code_line++ >= replaced_until) text += lines[line];
  }
  undo_hunk();
  return text;
}

/// If the change edits no test, but a table or a helper beside them, the tests that use that are changed.
void mark_users_of_changes(TestFile& file, const syntax::Code& code, const std::vector<git::Hunk>& hunks) {
  if (std::ranges::any_of(file.tests, &TestFile::Test::is_changed)) return;
  syntax::NameSet names;
  for (const auto& hunk : hunks) {
    for (long line = hunk.after.start; line < hunk.after.end; ++line) {
      if (!code.scope_of(line).empty()) names.insert(code.scope_of(line).back());
    }
  }
  for (const auto& mention : code.mentions_of(names)) {
    for (auto& test : file.tests)
      test.is_changed =
          test.is_changed || (!test.is_inline && test.start <= mention.line && mention.line < test.end);
  }
}

std::optional<TestFile> read_test_file(const git::Objects& objects, const git::FileChange& change) {
  const syntax::Language& language = syntax::language_of(change.path);
  TestFile file{.path = change.path,
                .text = source_text(objects, change.after),
                .old_text = source_text(objects, change.before),
                .is_code = language.is_code()};
  file.added_lines = added_lines_of(file.old_text, file.text);
  const auto hunks = git::diff_lines(file.old_text, file.text, git::Algorithm::patience);
  const syntax::Pieces lines = split_lines(file.text);
  const syntax::Code code(file.text, language);
  const syntax::TestsOfFile found = syntax::find_tests(code);
  for (const auto& test : found.definitions) {
    file.tests.push_back({test, std::ranges::any_of(hunks, [&](const git::Hunk& hunk) {
                            return changes_test(hunk, test, lines);
                          })});
  }
  mark_users_of_changes(file, code, hunks);
  const bool are_inline =
      !file.tests.empty() && std::ranges::all_of(file.tests, &syntax::TestDefinition::is_inline);
  if (syntax::is_test_file(file.path) || !(are_inline || language.has_inline_tests)) return file;
  file.without_fix = with_changed_tests(file, found.is_inline_test);
  if (file.tests.empty() ||
      syntax::inline_tests_in(code) == syntax::inline_tests_in({file.old_text, language}))
    return std::nullopt;
  return file;
}

/// A program that names a test is more likely the fix, with a comment.
bool may_list_tests(const git::FileChange& change) {
  return change.after && syntax::language_of(change.path).kind != syntax::Kind::program &&
         !syntax::is_documentation(change.path);
}

/// The lines that `change` adds and removes, if they name the test file.
std::string lines_that_list(const git::Objects& objects, const git::FileChange& change,
                            const std::string& test) {
  if (change.path == test || !may_list_tests(change)) return "";
  const std::string before = source_text(objects, change.before);
  const std::string after = source_text(objects, change.after);
  const std::string stem = fs::path(test).stem();
  return syntax::count_word(before, stem) == syntax::count_word(after, stem)
             ? ""
             : added_lines_of(before, after) + "\n";
}

/// Whether it edits how a build system runs the test, such as its arguments or its environment.
bool sets_up(const git::Objects& objects, const git::FileChange& change, const TestFile& test) {
  static const Pattern build_file(
      R"((?i)(?:^|/)(?:CMakeLists\.txt|meson\.build|(?:GNU)?makefile[.\w]*|BUILD(?:\.bazel)?)$|\.(?:cmake|mk)$)");
  if (!change.after || !test.is_code || test.without_fix || !build_file.matches(change.path)) return false;
  const std::string before = source_text(objects, change.before);
  const std::string after = source_text(objects, change.after);
  // A call that goes on for lines names the test only on its first.
  const syntax::Pieces lines = split_lines(after);
  return std::ranges::any_of(git::diff_lines(before, after), [&](const git::Hunk& hunk) {
    long start = std::min(hunk.after.start, std::ssize(lines) - 1);
    while (start > 0 && !contains(lines[start], "(") && syntax::depth(lines[start]) > 0) --start;
    return start >= 0 && syntax::count_word(syntax::concat(std::span(lines).subspan(
                                                start, std::max(1L, hunk.after.end - start))),
                                            fs::path(test.path).stem().string()) > 0;
  });
}

bool is_test_support(const std::string& path) {
  static const Pattern top_folder(R"((?i)^test[_-]?(?:utils?|helpers?|support)/)");
  return top_folder.matches(path);
}

/// Whether a file that is named as tests are can only be there for them. Others, such as a library's
/// `test_utils.py`, may be what users get.
bool serves_tests(const std::string& path, const TestFiles& tests) {
  const syntax::Language& language = syntax::language_of(path);
  if (!language.is_code() || is_test_support(path) ||
      language.fixtures.matches(fs::path(path).filename().string()))
    return true;
  const std::string_view folder = syntax::test_folder_of(path);
  return std::ranges::any_of(tests, [&](const TestFile& test) {
    return folder.empty() ? fs::path(test.path).parent_path() == fs::path(path).parent_path()
                          : folder == syntax::test_folder_of(test.path);
  });
}

/// What tests expect, and the settings of their runner.
bool is_test_data(const std::string& path) {
  static const Pattern in_folder(R"((?i)(?:^|[/_.-])(?:fixtures?|snapshots?|goldens?|expected)_*/)");
  static const Pattern expected(R"((?i)(?:^|[/_.-])(?:snap|golden|expected)(?:[_.-][^/]*)?$)");
  static const Pattern settings(R"((?:^|/)(?:(?:pytest|tox)\.ini|\.mocharc|\.rspec|phpunit\.xml)[^/]*$)");
  return in_folder.matches(path) || settings.matches(path) ||
         (expected.matches(path) && !syntax::language_of(path).is_code());
}

}  // namespace

TestFiles read_test_files(const git::Objects& objects, const FileChanges& changes, const IsTest& is_test) {
  TestFiles files;
  for (const auto& change : changes) {
    if (!change.after || !change.after->is_blob() || contains(change.path, "\n") || !is_test(change.path))
      continue;
    auto file = read_test_file(objects, change);
    if (!file) continue;
    for (const auto& other : changes) {
      if (!change.before && file->is_code && !is_test(other.path))
        file->listing += lines_that_list(objects, other, change.path);
    }
    files.push_back(std::move(*file));
  }
  return files;
}

git::Edits all_but_the_fix(git::Objects& objects, const FileChanges& changes, const TestFiles& tests,
                           const IsTest& is_test) {
  git::Edits edits;
  git::Edits doubtful;
  FileChanges rest;
  Strings listed;  // The tests that come or go.
  for (const auto& change : changes) {
    const auto test = std::ranges::find(tests, change.path, &TestFile::path);
    const bool is_named_so =
        syntax::is_test_file(change.path) || is_test_data(change.path) || is_test_support(change.path);
    const bool is_deleted_test =
        !change.after && is_test(change.path) && !syntax::language_of(change.path).has_inline_tests &&
        !syntax::find_tests({source_text(objects, change.before), syntax::language_of(change.path)})
             .definitions.empty();
    if (test != tests.end() && test->without_fix) {
      if (change.before)
        edits[change.path] = git::Entry{change.before->mode, objects.write_blob(*test->without_fix)};
      rest.push_back(change);
    } else if (test != tests.end() || is_deleted_test || (is_named_so && serves_tests(change.path, tests))) {
      edits[change.path] = change.after;
      if (!(change.before && change.after) && is_test(change.path) &&
          syntax::language_of(change.path).is_code())
        listed.push_back(change.path);
    } else if (is_named_so) {
      doubtful[change.path] = change.after;
    } else {
      rest.push_back(change);
    }
  }
  bool has_other_fix = false;
  for (const auto& change : rest) {
    const auto lists = [&](const std::string& test) {
      return !lines_that_list(objects, change, test).empty();
    };
    if (std::ranges::any_of(listed, lists) ||
        std::ranges::any_of(tests, [&](const TestFile& test) { return sets_up(objects, change, test); })) {
      edits[change.path] = change.after;
    } else {
      has_other_fix = has_other_fix ||
                      (syntax::language_of(change.path).is_code() && !syntax::is_documentation(change.path));
    }
  }
  if (has_other_fix) edits.merge(doubtful);
  return edits;
}

}  // namespace backhaul::cases
