#include "versions/version.hpp"

#include <gtest/gtest.h>

namespace backhaul::versions {
namespace {

void expect_ascending(const Strings& texts) {
  for (size_t i = 0; i < texts.size(); ++i) {
    for (size_t j = 0; j < texts.size(); ++j) {
      const auto order = parse_version(texts[i]).value() <=> parse_version(texts[j]).value();
      EXPECT_TRUE(order == (i <=> j)) << texts[i] << " against " << texts[j];
    }
  }
}

TEST(Version, OrdersAsPep440) {
  expect_ascending({"1.0.dev4", "1.0a1", "1.0a2.dev4", "1.0a12", "1.0b1.dev4", "1.0b2", "1.0b2.post3.dev4",
                    "1.0b2.post3", "1.0rc1.dev4", "1.0rc1", "1.0", "1.0.post4.dev3", "1.0.post4", "1.0.15",
                    "1.1.dev1", "1.10", "1!0.1"});
}

TEST(Version, OrdersAsSemVer) {
  expect_ascending({"1.0.0-1", "1.0.0-alpha", "1.0.0-alpha.1", "1.0.0-alpha.beta", "1.0.0-beta",
                    "1.0.0-beta.2", "1.0.0-beta.11", "1.0.0-rc.1", "1.0.0", "1.0.1-x.99999999999999999999999",
                    "1.0.1"});
}

TEST(Version, SpellingDoesNotCount) {
  for (const char* text : {"1.2rc1", "v1.2.0-rc.1", "1.2.0RC01", "1.2c1", "1.2.0-rc.1+build.5"})
    EXPECT_EQ(parse_version(text).value(), parse_version("1.2.0rc1").value()) << text;
  EXPECT_EQ(parse_version("v1.2.0-RC.1")->text, "1.2.0-RC.1");
}

TEST(Version, RejectsOtherText) {
  for (const char* text : {"", "v", "1.", ".1", "1..2", "1.2.x", "1.2 ", "1.2\n", "1.2-", "1.2+", "1.2-a..b",
                           "-1", "1.2rc1x", "99999999999999999999", "1.2.3;ls", "1.2-é"})
    EXPECT_FALSE(parse_version(text)) << text;
}

TEST(Version, CountsOn) {
  const auto next = [](const char* text, Part part) { return next_version(*parse_version(text), part).text; };
  EXPECT_EQ(next("12.9.9", Part::patch), "12.9.10");
  EXPECT_EQ(next("12.9.2", Part::minor), "12.10.0");
  EXPECT_EQ(next("2!12.9.2+local", Part::major), "2!13.0.0");
  EXPECT_EQ(next("12.9", Part::patch), "12.9.1");
  EXPECT_EQ(next("1.2.3.4", Part::patch), "1.2.4.0");
  EXPECT_EQ(next("12.6.2.post1", Part::patch), "12.6.3");
  EXPECT_EQ(next("1.2.3rc1", Part::patch), "1.2.3");
  EXPECT_EQ(next("1.3.0-beta.2", Part::minor), "1.3.0");
  EXPECT_EQ(next("1.3.1.dev0", Part::minor), "1.4.0");
}

TEST(Version, KnowsItsLine) {
  EXPECT_TRUE(parse_version("12.9.1")->is_on(line_in_name("release/12.9.x")));
  EXPECT_FALSE(parse_version("12.90.1")->is_on("12.9"));
  EXPECT_EQ(line_in_name("v255-stable"), "255");
  EXPECT_EQ(line_in_name("stable"), "");
}

}  // namespace
}  // namespace backhaul::versions
