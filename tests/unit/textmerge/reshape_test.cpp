#include "textmerge/reshape.hpp"

#include <gtest/gtest.h>

namespace backhaul::textmerge {
namespace {

TEST(AddLines, BringsOnlyThisChangesEntry) {
  const AddedLines added = add_lines({"# Next\n\n- feature\n\n# 1.0\n", "# Next\n\n- own\n\n# 1.0\n",
                                      "# Next\n\n- feature\n- fix\n\n# 1.0\n"});
  EXPECT_EQ(added.text, "# Next\n\n- own\n- fix\n\n# 1.0\n");
  EXPECT_TRUE(added.dropped.empty());
}

TEST(AddLines, PutsANewestFirstEntryOnTop) {
  EXPECT_EQ(add_lines({"# Log\n\n- feature\n- old\n", "# Log\r\n\r\n- own\r\n- old\r\n",
                       "# Log\n\n- fix\n- feature\n- old\n"})
                .text,
            "# Log\r\n\r\n- fix\r\n- own\r\n- old\r\n");
}

TEST(AddLines, AddsNothingTwice) {
  EXPECT_EQ(add_lines({"- old\n", "- old\n- own\n- fix\n", "- old\n- fix\n"}).text, "- old\n- own\n- fix\n");
}

TEST(AddLines, PutsAnEntryUnderTheTargetsOwnHeading) {
  const std::string old = "\n## 1.0\n- a\n";
  const std::string next = "# Log\n\n## 2.0\n- feature\n";
  const std::string own = "# Log\n\n## 1.0.1\n- own\n";
  EXPECT_EQ(add_lines({next + old, own + old, next + "- fix\n" + old}).text, own + "- fix\n" + old);
}

TEST(AddLines, ListsTheRemovalsAndRewordingsThatItLeavesOut) {
  const std::string old = "- a fix of teh parser\n- keep\n- gone\n";
  const AddedLines added = add_lines({old, old, "- a fix of the parser\n- keep\n"});
  EXPECT_EQ(added.text, old);
  EXPECT_EQ(added.dropped,
            (Strings{"@@ line 1\n-- a fix of teh parser\n+- a fix of the parser", "@@ line 3\n-- gone"}));
}

TEST(KeepExisting, DropsAndListsEditsToBlocksThatTheTargetLacks) {
  const Restated restated = keep_existing({"def a():\n  x(1)\ndef b():\n  y(1)\n", "def a():\n  x(1)\n",
                                           "def a():\n  x(2)\ndef b():\n  y(2)\n  z()\ndef c():\n  pass\n"},
                                          "a.py");
  EXPECT_EQ(restated.base, "def a():\n  x(1)\n");
  EXPECT_EQ(restated.source, "def a():\n  x(2)\ndef c():\n  pass\n");
  EXPECT_EQ(restated.dropped, (Strings{"@@ line 4\n-  y(1)\n+  y(2)", "@@ line 5\n+  z()"}));
}

TEST(KeepExisting, KeepsAnEditToALineThatTheTargetHasInAnotherForm) {
  const Restated restated = keep_existing({"n = 1\n", "n = 2\n", "n = 3\n"}, "a.py");
  EXPECT_EQ(restated.source, "n = 3\n");
  EXPECT_TRUE(restated.dropped.empty());
}

TEST(KeepExisting, LeavesARewriteOfLackedAndPresentLinesToConflict) {
  const Versions versions{"top\nown()\nlater()\nend\n", "top\nown()\nend\n",
                          "top\nx = 1\ny = 2\nz = 3\nend\n"};
  const Restated restated = keep_existing(versions, "a.py");
  EXPECT_EQ(restated.base, versions.base);
  EXPECT_EQ(restated.source, versions.source);
}

TEST(KeepExisting, RemovesAHelperOnlyWithAllOfItsCalls) {
  const std::string helper = "import re\nimport os\n\ndef clean(x):\n  return re.sub(x)\n\n";
  const std::string base = helper + "def a():\n  clean(1)\n  stop(1)\n";
  const std::string source = "import os\n\ndef a():\n  stop(1)\n";
  const Restated both = keep_existing({base, base, source}, "a.py");
  EXPECT_EQ(both.source, source);
  EXPECT_TRUE(both.dropped.empty());

  const Restated neither = keep_existing({base, base + "def b():\n  clean(2)\n", source}, "a.py");
  EXPECT_EQ(neither.source, helper + "def a():\n  stop(1)\n");
  EXPECT_EQ(neither.dropped.size(), 2U);
}

TEST(KeepLines, GivesBothSidesTheTargetsStamp) {
  const Restated restated = keep_lines({"# version 13.0\na\n", "# version 12.9\na\n", "# version 13.1\nb\n"},
                                       Pattern("^# version [0-9.]+$"));
  EXPECT_EQ(restated.base, "# version 12.9\na\n");
  EXPECT_EQ(restated.source, "# version 12.9\nb\n");
  EXPECT_EQ(restated.dropped, Strings{"@@ line 1\n-# version 13.0\n+# version 13.1"});
}

TEST(KeepLines, SurvivesARemoval) {
  const Restated restated = keep_lines(
      {"top\n# version 13.0\na\n", "top\n# version 12.9\na\n", "top\na\nb\n"}, Pattern("^# version"));
  EXPECT_EQ(restated.source, "top\n# version 12.9\na\nb\n");
}

}  // namespace
}  // namespace backhaul::textmerge
