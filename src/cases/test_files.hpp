#pragma once

#include <functional>
#include <string>
#include <vector>

#include "git/objects.hpp"
#include "syntax/test_definitions.hpp"

namespace backhaul::cases {

/// A file that a change adds or edits, and that may hold tests.
struct TestFile {
  struct Test : syntax::TestDefinition {
    bool is_changed = false;
  };

  std::string path;
  std::string text;
  std::string old_text;
  std::string added_lines;
  std::string listing;  ///< What the change adds to the files that list it, such as a `CMakeLists.txt`.
  std::vector<Test> tests;
  bool is_code = false;
  /// If its tests lie among other code: the old file, with only the changes to those tests.
  std::optional<std::string> without_fix;
};

using TestFiles = std::vector<TestFile>;
using FileChanges = std::vector<git::FileChange>;
using IsTest = std::function<bool(std::string_view path)>;

/// Those of the changed files that `is_test`. One with its tests among other code counts only if those
/// changed.
TestFiles read_test_files(const git::Objects& objects, const FileChanges& changes, const IsTest& is_test);

/// The part of a change that is not the fix: `tests`, their helpers and data, the files that list them, and
/// the deletion of other tests.
git::Edits all_but_the_fix(git::Objects& objects, const FileChanges& changes, const TestFiles& tests,
                           const IsTest& is_test);

}  // namespace backhaul::cases
