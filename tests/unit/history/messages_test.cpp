#include "history/messages.hpp"

#include <gtest/gtest.h>

#include "model/change.hpp"
#include "model/marker.hpp"

namespace backhaul::history {
namespace {

std::string names_in(const std::vector<Reference>& references) {
  Strings names;
  for (const auto& one : references) names.push_back(one.pull ? "#" + std::to_string(*one.pull) : one.commit);
  return join(names, " ");
}

TEST(Messages, SayWhatTheyFix) {
  const std::pair<const char*, const char*> cases[] = {
      {"Fixes: 1234abc (\"Title\")", "1234abc"},
      {"A regression from #1 and #2", "#1 #2"},
      {"#10 broke Windows", "#10"},
      {"Fixes https://example.com/a/b/commit/1234abc", "1234abc"},
      {"Fix it as in #1", ""},
      {"Merge branch 'fix-1234abc'", ""},
      {"Merge pull request #2 from someone/fix/1234abc", ""},
      {"Merge branch 'fix-gh-12'", ""},
  };
  for (const auto& [message, fixed] : cases) EXPECT_EQ(names_in(fixed_by(message)), fixed) << message;
}

TEST(Messages, SayWhatTheyRevert) {
  const struct {
    const char* title;
    const char* whole;
    const char* part;
  } cases[] = {
      {"Revert \"Fix it (#1)\"", "fix it", ""},
      {"[1.x] revert: Fix it", "fix it", ""},
      {"Revert \"Fix it (example/widget#1)\"", "fix it", ""},
      {"Partially revert \"Fix it\"", "", "fix it"},
      {"Revert a part of \"Fix it\"", "", "fix it"},
      {"Fix reverting", "", ""},
  };
  for (const auto& one : cases) {
    EXPECT_EQ(reverted_by(one.title, one.title, false).title, one.whole) << one.title;
    EXPECT_EQ(partly_reverted_by(one.title, one.title).title, one.part) << one.title;
  }
}

TEST(Messages, LoseWhatBackhaulWroteButItsRecords) {
  const git::Oid picked(std::string(40, 'a'));
  const git::Oid unpicked(std::string(40, 'b'));
  const std::string words = "Title\n\n#10 broke Windows\n";
  const Marker draft{.commits = {picked.hex(), unpicked.hex()}, .unpicked = {unpicked.hex()}};
  const std::pair<std::string, std::string> cases[] = {
      {words, words},
      {with_marker(words, {.operation = Operation::exclude}), "Title\n"},
      {words + "\nBackhaul-Tree: " + picked.hex(), "Title\n"},
      {with_marker(words, draft), "Title\n\n" + origin_line(picked)},
  };
  for (const auto& [message, kept] : cases) EXPECT_EQ(without_own_text(message), kept) << message;
}

}  // namespace
}  // namespace backhaul::history
