#include "steps/tested_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "syntax/language.hpp"

namespace backhaul::steps {
namespace {

constexpr size_t most_listed_cases = 500;

TestCase case_of(const TestedStep& tested, const std::string& name) {
  const cases::Tally::Record& record = tested.on_backport.records().at(name);
  TestCase one{.name = std::string(truncate(name, 500)),
               .after = record.status(),
               .message = message_of(record.first_failure)};
  if (record.failures > 0) one.before = tested.on_target.status_of(name);
  return one;
}

TestCases own_cases_of(const TestedStep& tested, const TestedStep::Own& own) {
  TestCases listed;
  for (const auto& name : own.cases.related) {
    TestCase one = case_of(tested, name);
    if (const auto before = own.without_fix.find(name);
        before != own.without_fix.end() && one.after != CaseStatus::failed) {
      one.before = before->second.before;
      if (one.message.empty()) one.message = before->second.message;
    }
    one.is_own = true;
    one.change = own.part.change;
    if (own.cases.changed.contains(name) || one.confirms_fix()) {
      listed.push_back(one);
    } else if (one.before == CaseStatus::flaky) {
      listed.push_back({.name = one.name, .before = one.before, .after = one.after, .message = one.message});
    }
  }
  // The whole suite need not be the step that runs the change's tests.
  const bool was_found = own.cases.is_guess && std::ranges::any_of(listed, &TestCase::confirms_fix);
  for (const auto& name : tested.step.tests.empty() || was_found ? Strings() : own.cases.missing)
    listed.push_back({.name = name, .is_own = true, .change = own.part.change});
  return listed;
}

/// The most telling first. Those that are left out decide nothing.
TestCases shortened(TestCases all) {
  const auto rank = [](const TestCase& one) {
    return one.is_new_failure()   ? 0
           : one.confirms_fix()   ? 1
           : one.is_flaky()       ? 2
           : one.is_old_failure() ? 3
           : one.has_passed()     ? 5
                                  : 4;
  };
  std::ranges::stable_sort(all, {}, rank);
  TestCases kept;
  std::set<std::pair<int, std::string>> kinds;
  for (auto& one : all) {
    if (kinds.emplace(rank(one), one.change).second || kept.size() < most_listed_cases)
      kept.push_back(std::move(one));
  }
  return kept;
}

TestCases cases_of(const TestedStep& tested) {
  TestCases listed;
  for (const auto& own : tested.own) append(listed, own_cases_of(tested, own));
  std::set<std::string> names;
  for (const auto& one : listed) names.insert(one.name);
  for (const auto& [name, record] : tested.on_backport.records()) {
    if (record.failures > 0 && !names.contains(name)) listed.push_back(case_of(tested, name));
  }
  return shortened(std::move(listed));
}

CaseCounts counts_of(const cases::Tally& tally) {
  const auto count = [&](CaseStatus status) { return tally.names_with(status).size(); };
  return {count(CaseStatus::passed), count(CaseStatus::failed), count(CaseStatus::skipped),
          count(CaseStatus::flaky)};
}

/// What the change's own tests showed without the fix. The exit code would count old failures too.
std::optional<StepStatus> before_by_cases(const TestCases& cases) {
  if (std::ranges::any_of(cases, &TestCase::confirms_fix)) return StepStatus::failed;
  bool any_passed = false;
  for (const auto& one : cases) {
    if (!one.is_own || one.after != CaseStatus::passed) continue;
    if (one.before != CaseStatus::passed) return std::nullopt;
    any_passed = true;
  }
  return any_passed ? std::optional(StepStatus::passed) : std::nullopt;
}

/// Why a step in which nothing new failed proves nothing, if so.
std::string why_no_proof(const TestedStep& tested, const StepResult& result) {
  if (const Strings names = tested.flaky_without_a_pass(); !names.empty())
    return "what is flaky on the target never passed on the backport: " + summarise(names, 3);
  Strings own;
  for (const auto& one : result.cases) {
    if (one.is_own && one.has_passed()) return "";
    if (one.is_own) own.push_back(one.name);
  }
  const CaseCounts& counts = result.counts.value();
  if (!tested.step.tests.empty() && !own.empty()) {
    const bool any_failed = std::ranges::any_of(
        result.cases, [](const TestCase& one) { return one.is_own && one.after == CaseStatus::failed; });
    return any_failed ? "none of the change's own tests passed"
                      : "the change's own tests did not run: " + summarise(own, 3);
  }
  if (counts.passed + counts.flaky > 0) return "";
  return counts.failed > 0    ? "no test passed"
         : counts.skipped > 0 ? "no test ran: each one was skipped"
                              : "no test ran";
}

void defer_for_refusals(StepResult& result, const StepRun& run) {
  result.status = StepStatus::deferred;
  for (const auto& advice : run.refused_to_cases) add_detail(result, advice);
  add_detail(result, std::exchange(result.detail,
                                   "a test may have failed or been left out for what it was not given"));
}

}  // namespace

bool TestedStep::is_added(const std::string& name) const {
  return std::ranges::any_of(own, [&](const Own& one) { return one.cases.added.contains(name); });
}

Strings TestedStep::possibly_old_failures() const {
  Strings names = on_backport.names_with(CaseStatus::failed);
  std::erase_if(names, [&](const std::string& name) { return is_added(name); });
  return names;
}

Strings TestedStep::flaky_without_a_pass() const {
  Strings names = on_backport.names_with(CaseStatus::failed);
  std::erase_if(names,
                [&](const std::string& name) { return on_target.status_of(name) != CaseStatus::flaky; });
  return names;
}

Strings TestedStep::could_confirm(const Own& of) const {
  Strings names;
  std::ranges::copy_if(of.cases.related, std::back_inserter(names), [&](const std::string& name) {
    return on_backport.status_of(name) == CaseStatus::passed && !of.cases.ambiguous.contains(name);
  });
  return names;
}

bool TestedStep::has_surely_failed() const {
  if (!has_cases() || !first.is_explained()) return result.status == StepStatus::failed;
  return std::ranges::any_of(on_backport.names_with(CaseStatus::failed),
                             [&](const std::string& name) { return is_added(name); });
}

policy::Step TestedStep::bounded_step() const {
  policy::Step bounded = step;
  bounded.timeout = std::min(
      step.timeout, std::chrono::seconds(20) + std::chrono::ceil<std::chrono::seconds>(5 * first.took));
  return bounded;
}

cases::TestFiles test_files_of(const git::Objects& objects, const policy::Step& step,
                               const cases::FileChanges& changes) {
  return cases::read_test_files(objects, changes, [&](std::string_view path) {
    return step.tests.empty() ? syntax::is_test_file(path) : step.has_test(path);
  });
}

StepInputs inputs_for(const git::Objects& objects, const policy::Step& step,
                      const cases::FileChanges& changes) {
  StepInputs inputs;
  for (const auto& change : changes) inputs.files.push_back(change.path);
  for (const auto& file : step.tests.empty() ? cases::TestFiles() : test_files_of(objects, step, changes))
    inputs.tests.push_back(file.path);
  return inputs;
}

StepInputs with_cases(StepInputs inputs, const cases::Tally& tally, const Strings& names) {
  std::set<std::string> bare;
  for (const auto& name : names) bare.insert(tally.records().at(name).first_failure.bare);
  // Many more would not fit on a command line.
  const bool fits = bare.size() <= most_listed_cases &&
                    std::ranges::none_of(bare, [](const auto& name) { return contains(name, "\n"); });
  if (fits) inputs.cases.assign(bare.begin(), bare.end());
  return inputs;
}

std::string message_of(const cases::Case& one) {
  return one.has_failed() ? std::string(trim(truncate(trim(one.text), 400))) : "";
}

StepResult conclude(const TestedStep& tested) {
  StepResult result = tested.result;
  const StepRun& first = tested.first;
  add_detail(result, first.reports.problem);
  if (!first.reports.problem.empty() && result.status == StepStatus::passed)
    result.status = StepStatus::deferred;
  if (!tested.has_cases()) {
    if (result.status == StepStatus::passed && !first.refused_to_cases.empty())
      defer_for_refusals(result, first);
    return result;
  }
  result.cases = cases_of(tested);
  if (result.before) result.before = before_by_cases(result.cases);
  result.counts = counts_of(tested.on_backport);
  for (const auto& [name, record] : tested.on_backport.records())
    result.outcomes.emplace(truncate(name, 500), record.status());
  if (tested.ends_worse || std::ranges::any_of(result.cases, &TestCase::is_new_failure)) {
    if (first.exit_code == 0 && !tested.ends_worse)
      add_detail(result, "it exited with 0, but its report has a failure");
    result.status = StepStatus::failed;
    result.tail = first.tail;
    return result;
  }
  if (!first.is_explained()) return result;
  if (std::ranges::any_of(tested.own, [](const auto& own) { return !own.cases.ambiguous.empty(); }))
    add_detail(result, "its report does not tell a test of the change from others of the same name");
  // Its cases say more than its exit code, which comes first.
  if (!first.failure.empty()) result.detail.erase(0, first.failure.size() + std::string_view("; ").size());
  result.tail.clear();
  result.status = StepStatus::passed;
  if (!tested.step.tests.empty() && tested.own.empty()) {
    result.status = StepStatus::skipped;
    add_detail(result, "the files of the change that match `tests` hold no test");
  } else if (const std::string why = why_no_proof(tested, result); !why.empty()) {
    result.status = StepStatus::deferred;
    add_detail(result, std::exchange(result.detail, why));
  } else if (!first.refused_to_cases.empty()) {
    defer_for_refusals(result, first);
    // They may well pass on the target outside the sandbox.
    std::erase_if(result.cases, [](const TestCase& one) { return one.is_old_failure() && !one.is_own; });
  }
  return result;
}

}  // namespace backhaul::steps
