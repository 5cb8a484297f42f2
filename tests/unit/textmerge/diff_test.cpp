#include "textmerge/diff.hpp"

#include <gtest/gtest.h>

#include <random>

#include "syntax/words.hpp"
#include "textmerge/lines.hpp"

namespace backhaul::textmerge {
namespace {

std::string patched(PieceSpan from, PieceSpan to, const Hunks& hunks) {
  std::string text;
  size_t done = 0;
  for (const auto& hunk : hunks) {
    text += concat(Range{done, hunk.from.begin}.of(from)) + concat(hunk.to.of(to));
    done = hunk.from.end;
  }
  return text + concat(Range{done, from.size()}.of(from));
}

TEST(Diff, TurnsOneTextIntoTheOther) {
  const Pieces alphabet{"a\n", "b\n", "\n", "}\n", "  c d\n", "  c e\n", "f\n"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Pieces from(random() % 20);
    Pieces to(random() % 20);
    for (auto* side : {&from, &to}) {
      for (auto& line : *side) line = alphabet[random() % (2 + round % 6)];
    }
    const Hunks placed = diff(from, to);
    for (const auto& hunks : {placed, pair_lines(placed, from, to)}) {
      ASSERT_EQ(patched(from, to, hunks), concat(to)) << "round " << round;
    }
  }
}

TEST(Diff, FindsTheShortestScriptWhereNoLineIsUnique) {
  const Pieces from{"a", "b", "a", "b", "a", "b"};
  const Pieces to{"b", "a", "b", "a", "b", "a"};
  size_t changed = 0;
  for (const auto& hunk : diff(from, to)) changed += hunk.from.size() + hunk.to.size();
  EXPECT_EQ(changed, 2U);
}

TEST(Diff, StaysCorrectWhereTooMuchDiffersToCompare) {
  std::mt19937 random(2);
  Pieces from(250'000);
  Pieces to(250'000);
  for (auto* side : {&from, &to}) {
    for (auto& piece : *side) piece = random() % 2 == 0 ? "0" : "1";
  }
  EXPECT_EQ(patched(from, to, diff(from, to)), concat(to));
}

TEST(Diff, FindsAFunctionInAFileThatIsOtherwiseUnrelated) {
  const Pieces from = split_lines("def moved():\n  go()\n\na = 1\n\nb = 1\n\nc = 1\n\nd = 1\n");
  const Pieces to = split_lines("w = 1\n\nx = 1\n\ny = 1\n\nz = 1\n\ndef moved():\n  go()\n");
  EXPECT_EQ(diff(from, to), (Hunks{{{0, 0}, {0, 8}}, {{2, 10}, {10, 10}}}));
}

TEST(Diff, PutsANewFunctionBetweenFunctions) {
  const Pieces from = split_lines("void a() {\n  go();\n}\n");
  const Pieces to = split_lines("void a() {\n  go();\n}\n\nvoid b() {\n  go();\n}\n");
  EXPECT_EQ(diff(from, to), (Hunks{{{3, 3}, {3, 7}}}));
}

}  // namespace
}  // namespace backhaul::textmerge
