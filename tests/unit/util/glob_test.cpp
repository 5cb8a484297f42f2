#include "util/glob.hpp"

#include <gtest/gtest.h>

#include "util/error.hpp"

namespace backhaul {

TEST(Glob, StarStaysInOneFolder) {
  EXPECT_TRUE(Glob("src/*.c").matches("src/a.c"));
  EXPECT_FALSE(Glob("src/*.c").matches("src/deep/a.c"));
  EXPECT_FALSE(Glob("src/*").matches("src/deep/a.c"));
  EXPECT_FALSE(Glob("a.c").matches("src/a.c"));
  EXPECT_TRUE(Glob("src/?.c").matches("src/a.c"));
  EXPECT_FALSE(Glob("src?a.c").matches("src/a.c"));
}

TEST(Glob, DoubleStarCrossesFolders) {
  EXPECT_TRUE(Glob("core/**").matches("core/a/b\xff\n.py"));
  EXPECT_TRUE(Glob("**/a.c").matches("a.c"));
  EXPECT_FALSE(Glob("core/**").matches("core2/a"));
}

TEST(Glob, FolderMatchesItsContent) {
  for (const char* typed : {"docs", "docs/", "./docs", "/docs"})
    EXPECT_TRUE(Glob(typed).matches("docs/a/b.md"));
  EXPECT_FALSE(Glob("docs").matches("docs.md"));
}

TEST(Glob, BracketsAndBraces) {
  EXPECT_TRUE(Glob("*.{pyx,pxd}").matches("a.pxd"));
  EXPECT_TRUE(Glob("v[0-9][!a]").matches("v1b"));
  EXPECT_FALSE(Glob("v[0-9][!a]").matches("v1a"));
  EXPECT_THROW(Glob("a{b"), Error);
}

TEST(Glob, BracesMayBeEmptyOrNestedOrHoldWildcards) {
  EXPECT_TRUE(Glob("a/{,cy}file*").matches("a/file.c"));
  EXPECT_TRUE(Glob("a{}b").matches("ab"));
  EXPECT_TRUE(Glob("{a,b{c,d}}/e").matches("bd/e"));
  EXPECT_TRUE(Glob("{*.c,[}]}x").matches("}x"));
  EXPECT_TRUE(Glob("a/**/b").matches("a/b"));
  EXPECT_FALSE(Glob("{a,b}/c").matches("ab/c"));
}

TEST(Glob, FixedPrefix) {
  EXPECT_EQ(Glob("a/b/**").fixed_prefix(), "a/b");
  EXPECT_EQ(Glob("a/b.c").fixed_prefix(), "a/b.c");
  EXPECT_EQ(Glob("*.c").fixed_prefix(), "");
}

}  // namespace backhaul
