#include "repair/weakened_tests.hpp"

#include <fmt/format.h>

#include <set>

#include "concerns/language.hpp"
#include "pick/file_texts.hpp"
#include "repair/test_outline.hpp"
#include "steps/test_files.hpp"

namespace backhaul::repair {
namespace {

/// One test on the target, on the source before and after the change, and in the result.
struct TestVersions {
  TestOutline target;
  TestOutline before;
  TestOutline after;
  TestOutline result;
};

/// How many of something a faithful backport has, given how many the target has and the change adds.
long expected_count(long target, long before, long after) {
  return before == 0 || target == after ? std::max(target, after) : target + after - before;
}

bool loses_assertions(TestVersions test) {
  std::set<std::string> shapes;
  for (const auto* version : {&test.target, &test.before, &test.after}) {
    for (const auto& assertion : version->assertions) shapes.insert(assertion.first);
  }
  long missing = 0;
  for (const auto& shape : shapes) {
    const long expected = expected_count(test.target.assertions[shape], test.before.assertions[shape],
                                         test.after.assertions[shape]);
    // Below zero, the change replaces an assertion that the target has in another form, so that one may go.
    missing += expected < 0 ? expected : std::max(0L, expected - test.result.assertions[shape]);
  }
  return missing > 0;
}

std::optional<std::string> harm_to(const TestVersions& test) {
  // The change edits a test that this branch never had.
  if (test.target.path.empty() && !test.before.path.empty()) return std::nullopt;
  if (test.result.declarations <
      expected_count(test.target.declarations, test.before.declarations, test.after.declarations))
    return test.target.declarations == 0 ? "leaves out" : "removes";
  if (test.result.path.empty()) return std::nullopt;
  const std::string& home = test.target.path.empty() ? test.after.path : test.target.path;
  if (test.result.path != test.after.path && may_stop_running(home, test.result.path))
    return fmt::format("moves to {}, where it may not be run,", test.result.path);
  if (test.result.skips > std::max({test.target.skips, test.after.skips,
                                    expected_count(test.target.skips, test.before.skips, test.after.skips)}))
    return "skips";
  if (loses_assertions(test)) return "weakens or changes an assertion of";
  return std::nullopt;
}

}  // namespace

Concerns find_weakened_tests(const git::Objects& objects, const policy::Branch& branch,
                             const Comparison& comparison, const Strings& repaired) {
  TestOutlines target;
  TestOutlines before;
  TestOutlines after;
  TestOutlines result;
  const auto outline = [&](const std::string& path, const std::optional<git::Entry>& entry,
                           TestOutlines& tests) {
    // What a path rule leaves out is the policy's decision.
    if (branch.rule_for(path) != nullptr && branch.rule_for(path)->rule != policy::Rule::move &&
        !has(repaired, path))
      return;
    const bool listed = std::any_of(branch.steps.verify.begin(), branch.steps.verify.end(),
                                    [&](const policy::Step& step) { return any_matches(step.tests, path); });
    if (const auto text = pick::read_text(objects, entry))
      outline_tests(path, *text, listed || steps::looks_like_test_file(path), tests);
  };
  std::set<std::string> paths;
  for (const auto& [path, change] : files_changed_by(objects, comparison.sources)) {
    outline(path, change.before, before);
    outline(path, change.after, after);
    paths.insert(path);
  }
  for (const auto& path : objects.changed_paths(comparison.target, comparison.result)) paths.insert(path);
  for (const auto& path : paths) {
    outline(path, objects.leaf(comparison.target, path), target);
    outline(path, objects.leaf(comparison.result, path), result);
  }

  TestOutlines expected = target;
  expected.insert(after.begin(), after.end());
  Concerns concerns;
  for (const auto& [name, test] : expected) {
    const auto harm = harm_to({target[name], before[name], after[name], result[name]});
    if (!harm) continue;
    concerns.push_back(
        {.kind = ConcernKind::weakened_test,
         .path = test.path,
         .detail = name == test.path
                       ? fmt::format("the repair {} the tests in {}", *harm, name)
                       : fmt::format("the repair {} the test {} in {}", *harm, name, test.path)});
  }
  return concerns;
}

Concerns find_dropped_code(const git::Objects& objects, const Comparison& comparison,
                           const Strings& repaired) {
  const auto is_code = [](const std::string& path) {
    return concerns::is_program(concerns::language_of(path)) && !steps::looks_like_test_file(path);
  };
  if (std::ranges::any_of(objects.changed_paths(comparison.target, comparison.result), is_code)) return {};
  for (const auto& [path, change] : files_changed_by(objects, comparison.sources)) {
    if (is_code(path) && has(repaired, path)) {
      return {
          {ConcernKind::dropped, path,
           fmt::format("the repair leaves out the change to {}, and what remains changes no code", path)}};
    }
  }
  return {};
}

}  // namespace backhaul::repair
