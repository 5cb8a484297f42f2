#include "policy/labels.hpp"

#include <gtest/gtest.h>

#include "policy/load.hpp"
#include "util/error.hpp"

namespace backhaul::policy {
namespace {

Policy with_labels(const std::string& pattern, const std::string& branch, const std::string& more = "") {
  return parse("schema: 1\nlabel_pattern: '" + pattern + "'\nlabel_branch: '" + branch + "'\n" + more,
               "p.yml");
}

TEST(PolicyLabels, ALabelAndItsBranchLeadToEachOther) {
  const std::vector<Strings> cases{
      {R"(^backport-(\d+)\.(\d+)$)", "v$1-$2-test", "backport-2.10", "v2-10-test"},
      {R"(^backport-(.+)$)", "stable-$1", "backport-9", "stable-9"},
      {R"(^(\d+) of (\w+)$)", "$2/$1.x", "3 of core", "core/3.x"},
      {R"(^(?:needs backport to|backport) ([^ ]+)$)", "$1", "needs backport to 3.9", "3.9"},
      {R"(^backport\s+(([^ ]+))$)", "$1", "backport 1.x", "1.x"},
  };
  for (const auto& one : cases) {
    const Policy policy = with_labels(one[0], one[1]);
    EXPECT_EQ(policy.targets_of(one[2]), Strings{one[3]});
    EXPECT_EQ(label_for(policy, one[3]), one[2]);
  }
}

TEST(PolicyLabels, ABranchThatThePatternCannotNameIsQueued) {
  EXPECT_EQ(label_for(with_labels(R"(^v(\d+)$)", "$1.x"), "lts"), "backport-queued lts");
}

TEST(PolicyLabels, NoVersionIsMadeUp) {
  for (const char* pattern : {R"(^v(\d+).(\d+).\d+$)", R"(^v(\d+).(\d+).(\d+)$)"}) {
    const Policy policy = with_labels(pattern, "$1.$2");
    EXPECT_EQ(policy.targets_of("v8.12.3"), Strings{"8.12"});
    EXPECT_EQ(label_for(policy, "8.12"), "backport-queued 8.12");
  }
}

TEST(PolicyLabels, TheSourcesLabelsAndTheReviewLabelAskForNothing) {
  const Policy policy =
      with_labels("^backport-(.+)$", "$1", "source: main\nbranches: {main: {labels: backport-9}}");
  EXPECT_EQ(policy.targets_of("backport-8"), Strings{"8"});
  EXPECT_TRUE(policy.targets_of("backport-9").empty());
  EXPECT_TRUE(policy.targets_of("backport-needs-review").empty());
}

TEST(PolicyLabels, ATemplateMustUseGroupsThatThePatternHas) {
  for (const char* branch : {"$1.$2", "{1}", "$1 x"}) EXPECT_THROW(with_labels("^v(.+)$", branch), Error);
}

}  // namespace
}  // namespace backhaul::policy
