#include "history/lines.hpp"

#include <gtest/gtest.h>

#include <random>

#include "git/line_diff.hpp"
#include "util/text.hpp"

namespace backhaul::history {
namespace {

std::map<Hash, long> counts_of(const Lines& lines) {
  std::map<Hash, long> counts;
  for (const auto& line : lines) ++counts[line.key];
  return counts;
}

TEST(ChangedLines, AreThoseOfGitsDiffOfTheWholeFiles) {
  std::mt19937 random(6);
  const auto some_line = [&] { return "statement number " + std::to_string(random() % 40); };
  for (int round = 0; round < 200; ++round) {
    Strings text(random() % 300);
    std::generate(text.begin(), text.end(), some_line);
    const std::string before = join(text, "\n") + (round % 2 == 0 ? "\n" : "");
    for (auto edits = random() % 12; edits > 0; --edits) {
      const auto at = text.begin() + static_cast<long>(random() % (text.size() + 1));
      at == text.end() || random() % 2 == 0 ? text.insert(at, some_line()) : text.erase(at);
    }
    const std::string after = join(text, "\n") + (round % 3 == 0 ? "\n" : "");
    std::map<Hash, long> expected;
    for (const auto& [line, count] : git::changed_lines(before, after).net()) {
      if (line.empty()) continue;
      const Hash key = lines_changed(1, "", line).at(0).key;
      expected[count > 0 ? key : opposite(key)] = std::abs(count);
    }
    if (expected.empty()) continue;
    EXPECT_EQ(counts_of(lines_changed(1, before, after)), expected) << "round " << round;
  }
}

TEST(ChangedLines, CountAMoveOnlyIfItIsAll) {
  EXPECT_EQ(lines_changed(1, "a\nb\nc\n", "b\nc\n  a\nd\n").size(), 1U);
  const auto move = counts_of(lines_changed(1, "a\nb\nc\nd\n", "b\nc\na\nd\n"));
  EXPECT_EQ(move.size(), 2U);
  EXPECT_NE(move, counts_of(lines_changed(1, "a\nb\nc\nd\n", "b\nc\nd\na\n")));
}

}  // namespace
}  // namespace backhaul::history
