#pragma once

#include <map>
#include <string>
#include <string_view>

namespace backhaul::repair {

/// What a test checks, as far as that can be seen without knowing its language.
struct TestOutline {
  std::string path;
  long declarations = 0;  ///< Tests in different classes or files may share a name.
  long skips = 0;         ///< Lines that skip it, expect it to fail or end it early.
  /// Each assertion with the conditions around it, and how often it occurs. Identifiers are left out, so that
  /// renaming leaves it the same. The values that a test is run with count as assertions.
  std::map<std::string, long> assertions;
};

using TestOutlines = std::map<std::string, TestOutline>;

/// Whether a test runner, which finds its files by name, might not find a test that moved between these
/// paths.
bool may_stop_running(std::string_view from, std::string_view to);

/// Adds a file's tests to `tests`, by name. In a test file, the lines outside them count as one more test,
/// which has the file's path for a name.
void outline_tests(const std::string& path, std::string_view text, bool is_test_file, TestOutlines& tests);

}  // namespace backhaul::repair
