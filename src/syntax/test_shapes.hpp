#pragma once

#include <map>
#include <string>

#include "syntax/code.hpp"

namespace backhaul::syntax {

/// What a test checks, as far as that can be seen without knowing its framework.
struct TestShape {
  long definitions = 0;  ///< Tests in different classes may share a name.
  long skips = 0;        ///< Statements that skip it, end it early or swallow its failure.
  /// The operators and constants of each assertion and condition, and each value that it is run with. Names
  /// are left out, so that renaming what a test calls leaves it the same.
  Strings assertions;
};

/// Those that `find_tests` finds, by name. All other lines of a test file, such as its helpers, are under the
/// empty name, which is a definition if they are all that checks anything.
std::map<std::string, TestShape> read_tests(const Code& code, bool is_test_file);

}  // namespace backhaul::syntax
