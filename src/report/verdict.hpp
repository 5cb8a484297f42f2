#pragma once

#include "model/result.hpp"

/// Verdicts, steps and test cases in words, the same at a terminal and on a page.
namespace backhaul::report {

/// How text from users goes into a sentence.
struct Quoting {
  std::string (*name)(std::string_view);
  std::string (*text)(std::string_view);
};

/// Why `change` has its verdict, as a clause. For null, why the whole backport has its own.
std::string explain_verdict(const Result& result, const Change* change, Quoting quoting);

/// What the tests of a change show, where the steps have passed: the part of that which differs by change.
std::string explain_tests_of(const Result& result, const Change* change, Quoting quoting);

/// What else a reader has to know of the tests, such as old failures and runtimes that none ran on: a clause
/// for each. With a `change`, the tests of other changes are left out.
Strings reservations(const Result& result, const Change* change, Quoting quoting);

/// What a step found, where it ran and why it ended as it did, as plain text.
std::string describe_step(const StepResult& step);

/// How a test ended with and without the fix, as plain text.
std::string describe_case(const TestCase& one);

/// The cases of one of `steps`, those that matter most first, without those of which another step says as
/// much.
std::vector<const TestCase*> cases_to_show(const StepResults& steps, const StepResult& step);

}  // namespace backhaul::report
