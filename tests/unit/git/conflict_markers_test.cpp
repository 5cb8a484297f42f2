#include "git/conflict_markers.hpp"

#include <gtest/gtest.h>

namespace backhaul::git {

TEST(ConflictMarkers, AreLinesThatNoSideHad) {
  const struct {
    const char* path;
    const char* text;
    Strings sides;
    bool is_marked;
  } cases[] = {
      {"a.c", "<<<<<<< target\nx\n", {"x\n", "y\n"}, true},
      {"a.c", "x\n||||||| base\n", {"x\n", "y\n"}, true},
      {"a.c", "x\n>>>>>>>\n", {"x\n", "y\n"}, true},
      {"a.c", "}\n=======\ny\n", {"}\n", "y\n"}, true},
      {"a.c", "\nreturn;\r\n=======\r\n", {"x\n", "y\n"}, true},
      {"a.c", "x\n    =======\n", {"x\n", "y\n"}, true},
      {"a.c", "=======\n", {}, true},
      {"a.c", "x\n========\n// =======\n", {"x\n", "y\n"}, false},
      {"a.txt", "settled\n=======\n", {"x\n", "y\n"}, true},
      // A test's data, with another line beside its marker.
      {"a.sh", "new\n<<<<<<< ours\nnew\n", {"x\n<<<<<<< ours\n", "y\n<<<<<<< ours\n"}, false},
      {"a.sh", "x\n<<<<<<< target\n", {"x\n<<<<<<< ours\n", "y\n<<<<<<< ours\n"}, true},
      // Headings that the sides had, and new ones.
      {"NEWS", "1.0.1rc\n=======\n\n1.0.2rc\n=======\n", {"1.0.1rc\n=======\n", "1.0.2rc\n=======\n"}, false},
      {"a.rst", "Usage\n=======\n\nours\n", {"ours\n", "theirs\n"}, false},
      {"a.rst", "\n=======\n Usage\n=======\n", {"ours\n", "theirs\n"}, false},
      {"a.md", "Known problems\n=======\n", {"ours\n", "theirs\n"}, false},
      {"a.py", "    Returns\n    =======\n", {"ours\n", "theirs\n"}, false},
      // Dividers that only look like headings.
      {"a.rst", "\nours\n=======\ntheirs\n", {"ours\n", "theirs\n"}, true},
      {"a.rst", "\nA merged sentence.\n=======\n", {"ours\n", "theirs\n"}, true},
      {"a.md", "One line,\nand more\n=======\n", {"ours\n", "theirs\n"}, true},
      {"a.md", "\n- both\n=======\n", {"ours\n", "theirs\n"}, true},
      {"a.rst", "Changes\n=======\n=======\n", {"Changes\n=======\n", "Changes\n=======\n"}, true},
      {"a.rst", "x\n\n=======\ny\n", {"x\n", "Title\n=======\n\ny\n"}, true},
  };
  for (const auto& [path, text, sides, is_marked] : cases)
    EXPECT_EQ(has_leftover_markers(path, text, sides), is_marked) << path << ":\n" << text;
}

}  // namespace backhaul::git
