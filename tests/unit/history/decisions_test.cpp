#include <gtest/gtest.h>

#include "history/file_roles.hpp"
#include "history/presence.hpp"
#include "history/shortcut.hpp"

namespace backhaul::history {
namespace {

TEST(Shortfall, MeansMissingUnlessADeclaredBackportMetAConflict) {
  using enum Shortfall::Meaning;
  const struct {
    const char* story;
    Shortfall shortfall;
    bool is_declared;
    Shortfall::Meaning expected;
  } cases[] = {
      {"the trial changes nothing", {}, false, nothing_lacks},
      {"a line still applies", {.clean = 1}, true, missing},
      {"it applies, whatever else was adapted", {.clean = 1, .contested = 1, .replacing = 9}, true, missing},
      {"other work on the same lines", {.contested = 1, .replacing = 2}, false, missing},
      {"three lines rewritten as two", {.contested = 3, .replacing = 2}, true, nothing_lacks},
      {"ten lines for one", {.contested = 10, .replacing = 1}, true, left_out_of_conflict},
      {"nothing in their place", {.contested = 1}, true, left_out_of_conflict},
  };
  for (const auto& one : cases) EXPECT_EQ(one.shortfall.meaning(one.is_declared), one.expected) << one.story;
}

TEST(Overlap, IsTellingOnlyIfChanceIsUnlikely) {
  const struct {
    const char* story;
    Overlap overlap;
    size_t change_size;
    size_t commit_size;
    bool expected;
  } cases[] = {
      {"nothing", {}, 0, 0, false},
      {"all of the change, in a roll-up", {4, 0, 0}, 4, 900, true},
      {"the commit is made of it", {3, 1, 0}, 100, 4, true},
      {"the commit is made of lines that others have too", {3, 0, 0}, 100, 4, false},
      {"half, with a new line", {5, 1, 1}, 10, 900, true},
      {"half, all of it removed lines", {5, 5, 0}, 10, 900, false},
      {"a tenth of a large change", {30, 30, 30}, 300, 900, true},
      {"a tenth of a small one", {2, 2, 2}, 20, 900, false},
  };
  for (const auto& one : cases)
    EXPECT_EQ(one.overlap.is_telling(one.change_size, one.commit_size), one.expected) << one.story;
}

TEST(Remainder, TellsCleanLinesFromContestedOnes) {
  const struct {
    const char* story;
    const char* target;
    size_t clean;
    size_t contested;
  } cases[] = {
      {"it has all", "A\nb\nc\nd\ne\nnew\n", 0, 0},
      {"it has none", "a\nb\nc\nd\ne\n", 3, 0},
      {"it has one hunk", "A\nb\nC\nd\ne\n", 1, 0},
      {"it rewrote one hunk", "other\nb\nc\nd\ne\n", 1, 2},
      {"it has all, and another neighbour", "A\nB\nc\nd\ne\nnew\n", 0, 2},
      {"it lacks the file", "", 0, 6},
  };
  for (const auto& one : cases) {
    const Remainder rest = remainder_of(1, "a\nb\nc\nd\ne\n", one.target, "A\nb\nc\nd\ne\nnew\n");
    EXPECT_EQ(std::pair(rest.clean.size(), rest.contested.size()), std::pair(one.clean, one.contested))
        << one.story;
    EXPECT_EQ(rest.conflicts, one.contested > 0) << one.story;
  }
}

TEST(Shortcut, ReadsWhatAFileShowsOfAnEdit) {
  const char* before = "one\ntwo\ncall_the_old_one();\nthree\nfour\nfive\n";
  const char* after = "one\ntwo\nif (ready) {\ncall_the_new_one();\n}\nthree\nfour\nfive\n";
  const struct {
    const char* now;
    bool is_unedited;
    bool shows_some;
  } cases[] = {
      {before, true, false},
      {after, false, true},
      {"one\ntwo\ncall_the_old_one();\nthree\nfour\nsomething else\n}\n", true, false},
      {"one\ntwo\ncall_the_old_one();\nthree\nfour\nfive\ncall_the_new_one();\n", true, true},
      {"one\ntwo\nadapted();\nthree\nfour\nfive\n", false, true},
      {"one\nanother neighbour\ncall_the_old_one();\nthree\nfour\nfive\n", false, false},
  };
  for (const auto& one : cases) {
    EXPECT_EQ(is_unedited(before, after, one.now), one.is_unedited) << one.now;
    EXPECT_EQ(shows_some_of(before, after, one.now), one.shows_some) << one.now;
  }
}

TEST(FileRoles, GoByThePath) {
  const std::pair<const char*, Role> cases[] = {
      {"CHANGELOG.md", Role::release_note},
      {"CHANGES/123.bugfix", Role::release_note},
      {"changelog/unreleased/issue-12", Role::release_note},
      {"Misc/NEWS.d/next/Library/2024-gh-1.rst", Role::release_note},
      {"releasenotes/notes/fix-1a2b.yaml", Role::release_note},
      {"doc/upcoming_changes/12.change.rst", Role::release_note},
      {"tests/test_a.py", Role::supporting},
      {"pkg/a_test.go", Role::supporting},
      {"README.md", Role::supporting},
      {"app/news/views.py", Role::code},
      {"src/changes.cpp", Role::code},
      {"requirements.txt", Role::code},
  };
  for (const auto& [path, role] : cases) EXPECT_EQ(role_of(path), role) << path;
}

}  // namespace
}  // namespace backhaul::history
