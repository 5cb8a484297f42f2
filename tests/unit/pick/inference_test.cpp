#include "pick/inference.hpp"

#include <gtest/gtest.h>

#include <tuple>

#include "pick/file_texts.hpp"

namespace backhaul::pick {
namespace {

TEST(MovedFolder, IsNotOneThatStandsForARelease) {
  const std::vector<std::tuple<const char*, const char*, bool>> cases{
      {"changelog/unreleased/a", "changelog/1.1.0/a", true},
      {"changelog/next/a", "changelog/v1.1.0_2024-05-01/a", true},
      {"news/2.0/a", "news/pending/a", true},
      {"notes/unreleased/a", "notes/old/a", true},
      {"changes/a", "changes/2024/a", true},
      {"internal/cri/a.go", "pkg/cri/a.go", false},
      {"lib/v2/a.go", "lib/a.go", false},
      {"docs/1.1/new/a", "docs/1.1/old/a", false},
      {"new/a-1.2.txt", "old/a-1.2.txt", false}};
  for (const auto& [from, to, expected] : cases)
    EXPECT_EQ(is_filed_under_release(from, to), expected) << from;
}

TEST(MergedMode, IsTheSourcesOnlyIfTheChangeSetsIt) {
  constexpr uint32_t plain = 0100644;
  constexpr uint32_t executable = 0100755;
  const std::vector<std::array<uint32_t, 4>> cases{{plain, plain, executable, executable},
                                                   {plain, executable, plain, executable},
                                                   {executable, executable, plain, plain},
                                                   {executable, plain, executable, plain}};
  for (const auto& [base, target, source, merged] : cases)
    EXPECT_EQ(merged_mode({"a", {}, git::Entry{base}, git::Entry{target}, git::Entry{source}}), merged);
}

}  // namespace
}  // namespace backhaul::pick
