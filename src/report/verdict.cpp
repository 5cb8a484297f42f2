#include "report/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace backhaul::report {
namespace {

bool has_not_run(const TestCase& one) {
  return !one.after || one.after == CaseStatus::skipped;
}

/// The tests of one change, or of all, across a backport's steps.
class TestsOf {
public:
  TestsOf(const Result& result, const Change* change, Quoting quoting)
      : result_(result), change_(result.sources.size() > 1 ? change : nullptr), quoting_(quoting) {}

  [[nodiscard]] bool is_own(const TestCase& one) const {
    return one.is_own && (change_ == nullptr || one.change == change_->reference());
  }

  /// The names of the tests that are `wanted`, and what is said of one or of several. Empty if there are
  /// none.
  [[nodiscard]] std::string say(const std::function<bool(const TestCase&)>& wanted, std::string_view of_one,
                                std::string_view of_several) const {
    constexpr size_t named = 2;
    std::set<std::string_view> seen;
    Strings names;
    for (const auto& step : result_.steps) {
      for (const auto& one : step.cases) {
        if (wanted(one) && seen.insert(one.name).second && names.size() < named)
          names.push_back(quoting_.name(truncate(one.name, 200)));
      }
    }
    if (names.empty()) return "";
    const std::string subject = seen.size() <= named ? join(names, " and ")
                                                     : fmt::format("{} and {}", join(names, ", "),
                                                                   counted(seen.size() - named, "more test"));
    return fmt::format("{} {}", subject, seen.size() == 1 ? of_one : of_several);
  }

  /// The same for the change's own tests that no step ran: one that skips itself here may run on a GPU.
  [[nodiscard]] std::string say_of_unrun() const {
    std::set<std::string_view> ran;
    for (const auto& step : result_.steps) {
      for (const auto& one : step.cases) {
        if (!has_not_run(one)) ran.insert(one.name);
      }
    }
    constexpr std::string_view words = "came with the change and did not run";
    return say([&](const TestCase& one) { return is_own(one) && !ran.contains(one.name); }, words, words);
  }

  /// The same for the change's own tests that pass now, and ended as `before` without the fix.
  [[nodiscard]] std::string say_of_passing(std::optional<CaseStatus> before, std::string_view of_one,
                                           std::string_view of_several) const {
    return say(
        [&](const TestCase& one) {
          return is_own(one) && one.after == CaseStatus::passed && one.before == before;
        },
        of_one, of_several);
  }

private:
  const Result& result_;
  const Change* change_;
  Quoting quoting_;
};

std::string step_in_words(const StepResult& step, Quoting quoting) {
  return fmt::format("the {} {}{}", step.kind == StepKind::generate ? "generator" : "step",
                     quoting.name(step.name), step.entry.empty() ? "" : " on " + quoting.text(step.entry));
}

std::string with_detail(const std::string& clause, const StepResult& step, Quoting quoting) {
  return step.detail.empty() ? clause
                             : fmt::format("{} ({})", clause, quoting.text(truncate(step.detail, 300)));
}

std::string deferred_in_words(const StepResult& step, Quoting quoting) {
  return with_detail(step_in_words(step, quoting) + " is deferred", step, quoting);
}

const StepResult* first_with(const StepResults& steps, StepStatus status) {
  const auto found = std::ranges::find(steps, status, &StepResult::status);
  return found == steps.end() ? nullptr : &*found;
}

std::string why_untested(const Result& result, const Change* change, Quoting quoting) {
  if (!result.conflicts.empty()) return "nothing can be tested until its conflicts are settled";
  if (const StepResult* step = first_with(result.steps, StepStatus::failed)) {
    const std::string failed = step_in_words(*step, quoting) + " failed";
    const std::string cases =
        TestsOf(result, nullptr, quoting).say(&TestCase::is_new_failure, "fails", "fail");
    return cases.empty() ? with_detail(failed, *step, quoting) : fmt::format("{}, because {}", failed, cases);
  }
  if (!why_tests_did_not_run(result.steps).empty()) {
    const TestsOf tests(result, change, quoting);
    if (std::string unrun = tests.say_of_unrun(); !unrun.empty()) return unrun;
    const auto fails = [&](const TestCase& one) {
      return tests.is_own(one) && one.after == CaseStatus::failed;
    };
    if (std::string failing =
            tests.say(fails, "came with the change and fails", "came with the change and fail");
        !failing.empty())
      return failing;
  }
  if (const StepResult* step = first_with(result.steps, StepStatus::deferred))
    return deferred_in_words(*step, quoting);
  if (const std::string why = why_tests_did_not_run(result.steps); !why.empty()) return quoting.text(why);
  if (!result.why_no_steps.empty()) return result.why_no_steps;
  const auto skipped = std::ranges::find(result.steps, StepKind::verify, &StepResult::kind);
  if (skipped == result.steps.end()) return "no verify step ran";
  return with_detail(step_in_words(*skipped, quoting) + " was skipped", *skipped, quoting) +
         ", and no other verify step ran";
}

std::string why_not_confirmed(const Result& result, const TestsOf& tests, Quoting quoting) {
  for (const std::string& reason :
       {tests.say_of_passing(CaseStatus::error,
                             "only lacks a name or a file without the fix, which shows no bug",
                             "only lack a name or a file without the fix, which shows no bug"),
        tests.say_of_passing(CaseStatus::passed, "passes without the fix too", "pass without the fix too"),
        tests.say_of_passing(CaseStatus::skipped, "is skipped without the fix",
                             "are skipped without the fix"),
        tests.say_of_passing(std::nullopt, "did not run without the fix", "did not run without the fix")}) {
    if (!reason.empty()) return reason;
  }
  for (const auto& step : result.steps) {
    if (step.counts || !step.before || result.sources.size() > 1) continue;
    if (step.before == StepStatus::failed)
      return step_in_words(step, quoting) + " wrote no report that shows why it fails without the fix";
    if (step.before == StepStatus::passed)
      return step_in_words(step, quoting) + " passes without the fix too";
  }
  return "no test of this change was seen to fail without it";
}

std::string tally_of_verdicts(const Result& result) {
  std::map<Verdict, size_t, std::greater<>> counts;
  for (const auto& change : result.sources) {
    if (!is_among(change, result.prerequisites)) ++counts[verdict_on(change, result.sources, result.steps)];
  }
  Strings parts;
  for (const auto& [verdict, count] : counts) {
    parts.push_back(
        fmt::format("{} {} {}", counted(count, "change"), count == 1 ? "is" : "are", verdict_name(verdict)));
  }
  return join(parts, ", ");
}

bool verdicts_differ(const Result& result) {
  return std::ranges::any_of(result.sources, [&](const Change& change) {
    return result.verdict_on(&change) != result.verdict_on(&result.sources.front());
  });
}

std::string counts_in_words(const StepResult& step) {
  const CaseCounts& counts = step.counts.value();
  std::string text = counts.passed == 0 ? "no test passed" : counted(counts.passed, "test") + " passed";
  const bool are_old =
      std::ranges::count_if(step.cases, &TestCase::is_old_failure) == static_cast<long>(counts.failed);
  for (const auto& [count, word] :
       {std::pair(counts.failed, are_old ? "failed as without this backport" : "failed"),
        {counts.skipped, "skipped"},
        {counts.flaky, "flaky"}}) {
    if (count > 0) text += fmt::format(", {} {}", count, word);
  }
  return text;
}

}  // namespace

std::string explain_verdict(const Result& result, const Change* change, Quoting quoting) {
  const Verdict verdict = result.verdict_on(change);
  if (change == nullptr && verdicts_differ(result)) return tally_of_verdicts(result);
  if (verdict == Verdict::untested) return why_untested(result, change, quoting);
  if (result.sources.empty()) return "the verify steps passed";
  if (change == nullptr && result.sources.size() > 1) return tally_of_verdicts(result);
  return (verdict == Verdict::tested ? "the verify steps passed, but " : "") +
         explain_tests_of(result, change, quoting);
}

std::string explain_tests_of(const Result& result, const Change* change, Quoting quoting) {
  const Verdict verdict = result.verdict_on(change);
  if (verdict == Verdict::untested) return why_untested(result, change, quoting);
  const TestsOf tests(result, change, quoting);
  if (verdict == Verdict::tested) return why_not_confirmed(result, tests, quoting);
  return tests.say([&](const TestCase& one) { return tests.is_own(one) && one.confirms_fix(); },
                   "fails without the fix and passes with it", "fail without the fix and pass with it");
}

Strings reservations(const Result& result, const Change* change, Quoting quoting) {
  const TestsOf tests(result, change, quoting);
  const std::string target = quoting.name(result.target);
  const std::string on_target = fmt::format("already on {}, without this backport", target);
  const std::string unrun = tests.say_of_unrun();
  Strings clauses{tests.say(&TestCase::is_old_failure, "fails " + on_target, "fail " + on_target),
                  tests.say(&TestCase::is_flaky, "is flaky: it both passed and failed on the same files",
                            "are flaky: they both passed and failed on the same files"),
                  unrun};
  constexpr size_t most_clauses = 8;
  for (const auto& step : result.steps) {
    // Of a step that is deferred for tests that did not run, the names of those say more.
    const bool is_explained = !unrun.empty() && step.counts && std::ranges::any_of(step.cases, has_not_run);
    if (step.status == StepStatus::deferred && !is_explained && clauses.size() < most_clauses)
      clauses.push_back(deferred_in_words(step, quoting));
  }
  std::erase(clauses, "");
  std::erase(clauses, explain_verdict(result, change, quoting));
  for (const auto& runtime : result.untested_runtimes)
    clauses.push_back(fmt::format("not tested on {}, which {} supports", quoting.text(runtime), target));
  return clauses;
}

std::string describe_step(const StepResult& step) {
  Strings parts;
  if (step.counts) {
    parts.push_back(counts_in_words(step));
  } else if (step.before == StepStatus::failed) {
    parts.emplace_back("its command fails without the fix, and no report shows why");
  } else if (step.before == StepStatus::passed) {
    parts.emplace_back("passes without the fix too, so the branch may not need this change");
  }
  if (!step.entry.empty()) parts.push_back("on " + step.entry);
  append(parts, step.runtimes);
  if (!step.toolkit.empty()) parts.push_back("CUDA " + step.toolkit);
  if (!step.gpu.empty()) parts.push_back(step.gpu);
  if (!step.driver.empty()) parts.push_back("driver " + step.driver);
  if (!step.detail.empty()) parts.push_back(step.detail);
  return join(parts, ", ");
}

std::string describe_case(const TestCase& one) {
  if (one.confirms_fix()) return "fails without the fix, passes with it";
  if (one.is_flaky()) return "flaky";
  if (one.is_old_failure()) return "an old failure: it fails without this backport too";
  if (has_not_run(one)) return one.after ? "skipped" : "did not run";
  if (one.after != CaseStatus::passed)
    return one.before == CaseStatus::passed ? "fails, and passed without this backport" : "fails";
  if (one.before == CaseStatus::error) return "passes, and lacks a name without the fix";
  if (one.before == CaseStatus::passed) return "passes with and without the fix";
  return one.before == CaseStatus::failed ? "passes" : "passes, and did not run without the fix";
}

std::vector<const TestCase*> cases_to_show(const StepResults& steps, const StepResult& step) {
  std::multimap<std::string_view, std::pair<const TestCase*, bool>> elsewhere;
  for (const auto& other : steps) {
    if (&other == &step || other.entry != step.entry || other.gpu != step.gpu ||
        other.toolkit != step.toolkit)
      continue;
    for (const auto& one : other.cases) elsewhere.emplace(one.name, std::pair(&one, &other < &step));
  }
  std::vector<const TestCase*> sorted;
  for (const auto& one : step.cases) {
    const auto [first, last] = elsewhere.equal_range(one.name);
    const bool is_repeat = std::any_of(first, last, [&](const auto& item) {
      const auto& [other, is_earlier] = item.second;
      return other->after == one.after && (other->before == one.before ? is_earlier : !one.before);
    });
    if (!is_repeat) sorted.push_back(&one);
  }
  std::ranges::stable_sort(sorted, std::greater<>(), [](const TestCase* one) {
    return std::tuple(one->is_new_failure(), one->confirms_fix(), one->is_old_failure(), one->is_flaky(),
                      has_not_run(*one), one->before == CaseStatus::error);
  });
  return sorted;
}

}  // namespace backhaul::report
