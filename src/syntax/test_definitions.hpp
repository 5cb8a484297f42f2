#pragma once

#include <string>
#include <vector>

#include "syntax/code.hpp"

namespace backhaul::syntax {

/// A test, on the lines `[start, end)`, with its decorators.
struct TestDefinition {
  std::string group;  ///< Its class or suite, if it has one.
  std::string name;   ///< Empty if the whole file is the test.
  size_t start = 0;
  size_t end = 0;
  bool is_inline = false;  ///< It is of a kind that is written among the code which it tests.
};

struct TestsOfFile {
  std::vector<TestDefinition> definitions;
  std::vector<bool> is_inline_test;  ///< For each line, whether it is there only for such a test.
};

TestsOfFile find_tests(const Code& code);

/// The lines of a file that are there only for its inline tests.
std::string inline_tests_in(const Code& code);

}  // namespace backhaul::syntax
