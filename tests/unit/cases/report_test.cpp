#include "cases/report.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "util/error.hpp"
#include "util/text.hpp"

namespace backhaul::cases {
namespace {

/// Each case with how it ended, or why the report is refused.
std::string outcomes_in(std::string_view text, const std::string& file = "report") {
  try {
    auto found = read_report(file, text);
    if (!found) return "no report";
    name_cases(*found);
    Strings outcomes;
    for (const auto& one : *found) outcomes.push_back(one.name + " " + case_status_name(one.status));
    return join(outcomes, ", ");
  } catch (const Error& error) {
    return error.what();
  }
}

std::string go_events(const std::vector<std::pair<const char*, const char*>>& events) {
  std::string text;
  for (const auto& [action, test] : events)
    text += fmt::format(R"({{"Action":"{}","Package":"p","Test":"{}"}})", action, test) + "\n";
  return text;
}

TEST(JUnit, KnowsEachRunnersWayToSayHowACaseEnded) {
  const std::pair<const char*, const char*> rows[] = {
      {R"(<testcase classname="m.T" name="a"/>)", "m.T.a passed"},
      {R"(<testcase name="a"><failure/></testcase>)", "a failed"},
      {R"(<testcase name="a"><skipped/><error/></testcase>)", "a failed"},
      {R"(<testcase name="a"><skipped type="pytest.xfail"/></testcase>)", "a skipped"},
      {R"(<testcase name="a" status="notrun" result="suppressed"/>)", "a skipped"},
      {R"(<testcase classname="a" name="a" status="disabled"/>)", "a skipped"},
      {R"(<testcase name="a" status="fail"/>)", "a failed"},
      {R"(<testcase name="a"><flakyFailure/></testcase>)", "a flaky"},
      {R"(<testcase name="a"><system-out>&lt;failure/></system-out></testcase>)", "a passed"},
      {R"(<testsuite><testcase name="a"/></testsuite><testcase name="a"/>)", "a passed, a (no. 2) passed"},
      {R"(<error message="no set-up"/>)", "s failed"},
  };
  for (const auto& [inside, outcomes] : rows)
    EXPECT_EQ(outcomes_in(fmt::format(R"(<testsuite name="s">{}</testsuite>)", inside)), outcomes) << inside;
}

TEST(JUnit, IsReadInTheEncodingThatItWasSavedIn) {
  const std::string plain = R"(<testsuite><testcase name="a"/></testsuite>)";
  std::string wide = "\xFF\xFE";
  for (const char letter : plain) wide += std::string{letter, '\0'};
  EXPECT_EQ(outcomes_in("\xEF\xBB\xBF\r\n" + plain), "a passed");
  EXPECT_EQ(outcomes_in(wide, "r.xml"), "a passed");
}

TEST(JUnit, RefusesWhatCannotBeReliedOn) {
  EXPECT_PRED2(contains, outcomes_in(R"(<testsuite><testcase name="a"/>)"), "not whole XML");
  EXPECT_PRED2(contains, outcomes_in("", "r.xml"), "not whole XML");
  EXPECT_PRED2(contains, outcomes_in("<testsuite><testcase/></testsuite>"), "has no name");
  EXPECT_PRED2(contains, outcomes_in(R"(<testsuite failures="1"><testcase name="a"/></testsuite>)"),
               "counts failures");
  EXPECT_EQ(outcomes_in("<coverage/>", "coverage.xml"), "no report");
}

TEST(JUnit, TakesSuitesOfAnyDepth) {
  std::string open;
  std::string close;
  for (int i = 0; i < 100'000; ++i) {
    open += "<testsuite>";
    close += "</testsuite>";
  }
  EXPECT_EQ(outcomes_in(open + R"(<testcase name="a"/>)" + close), "a passed");
}

TEST(Tap, ReadsPointsDirectivesAndSubtests) {
  const std::pair<const char*, const char*> rows[] = {
      {"1..2\r\nok 1 - a\r\nnot ok 2 b\r\n", "a passed, b failed"},
      {"ok\nok 2\n1..2", "test 1 passed, test 2 passed"},
      {"1..3\nok - a # skip no GPU\nok - b # TODO\nnot ok - c # todo\n", "a skipped, b skipped, c skipped"},
      {"1..1\nnot ok - a # SKIP\n", "a failed"},
      {"1..1\nok - issue \\# skip # time=3ms\n", "issue # skip passed"},
      {"1..0 # SKIP no GPU\n", "all tests skipped"},
      {"1..1\nok - a\n1..1\nok - b\n", "a passed, b passed"},
      {"1..1\nnot ok - a\n  ---\n  output: |\n    ok 2 - b\n  ...\n", "a failed"},
      {"    ok - a\n    not ok - b\n    1..2\nnot ok - s\n1..1\n", "s.a passed, s.b failed, s failed"},
      {"    ok - a # SKIP\n    1..1\nok - s\n1..1\n", "s.a skipped, s skipped"},
      {"1..1\nokay\nok - a\n", "a passed"},
  };
  for (const auto& [text, outcomes] : rows) EXPECT_EQ(outcomes_in(text), outcomes) << text;
}

TEST(Tap, RefusesARunThatEndedEarly) {
  EXPECT_PRED2(contains, outcomes_in("ok 1 - a\n"), "has no plan");
  EXPECT_PRED2(contains, outcomes_in("1..2\nok 1 - a\n"), "plans 2 tests and has 1");
  EXPECT_PRED2(contains, outcomes_in("1..1\nok 1 - a\nBail out! no database\n"), "no database");
}

TEST(GoJson, ReadsTestsSubtestsAndPackages) {
  EXPECT_EQ(outcomes_in(go_events({{"pass", "A"}, {"fail", "B"}, {"skip", "C"}, {"fail", ""}})),
            "p.A passed, p.B failed, p.C skipped");
  EXPECT_EQ(outcomes_in(go_events({{"skip", "A/a"}, {"pass", "A"}, {"pass", "AB"}})),
            "p.A skipped, p.A/a skipped, p.AB passed");
  EXPECT_EQ(outcomes_in(go_events({{"pass", "A"}, {"fail", "A"}})), "p.A flaky");
  EXPECT_EQ(outcomes_in(go_events({{"run", "Hangs"}})), "p.Hangs failed");
  EXPECT_EQ(outcomes_in(go_events({{"pass", "A"}, {"fail", ""}})), "p.A passed, p failed");
  EXPECT_EQ(outcomes_in(go_events({{"skip", ""}})), "");
  EXPECT_EQ(outcomes_in(go_events({{"pass", "A"}, {"pass", ""}}) + "FAIL\tq [build failed]\n"),
            "p.A passed, q failed");
}

TEST(GoJson, RefusesCachedResultsAndCutLines) {
  EXPECT_PRED2(contains, outcomes_in(R"({"Action":"output","Package":"p","Output":"ok  \tp\t(cached)\n"})"),
               "-count=1");
  EXPECT_PRED2(contains, outcomes_in(go_events({{"pass", "A"}}) + R"({"Action":"fa)"), "not whole JSON");
}

}  // namespace
}  // namespace backhaul::cases
