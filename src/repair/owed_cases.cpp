#include "repair/owed_cases.hpp"

#include <fmt/format.h>

#include "pick/file_texts.hpp"
#include "repair/weakened_tests.hpp"
#include "syntax/test_definitions.hpp"

namespace backhaul::repair {
namespace {

void add_tests_in(syntax::NameSet& names, const git::Objects& objects, const std::string& path,
                  const std::optional<git::Entry>& entry) {
  const syntax::Code code(pick::read_text(objects, entry).value_or(""), syntax::language_of(path));
  for (const auto& test : syntax::find_tests(code).definitions) {
    if (!test.name.empty()) names.insert(test.name);
  }
}

bool is_named_after_any(const std::string& name, const syntax::NameSet& tests) {
  return std::ranges::any_of(tests, [&](const auto& test) { return syntax::count_word(name, test) > 0; });
}

/// The tests that the change deletes, and the tests and test files of the target that go with a file or
/// folder which it deletes.
syntax::NameSet removed_by_change(const git::Objects& objects, const pick::Comparison& backport) {
  syntax::NameSet removed;
  syntax::NameSet kept;
  for (const auto& [path, change] : pick::files_changed_by(objects, backport.sources)) {
    add_tests_in(removed, objects, path, change.before);
    add_tests_in(kept, objects, path, change.after);
  }
  for (const auto& change : objects.diff(backport.target, backport.result)) {
    if (change.after || !goes_with_change(objects, backport.sources, change.path)) continue;
    add_tests_in(removed, objects, change.path, change.before);
    if (syntax::is_test_file(change.path)) removed.insert(fs::path(change.path).stem());
  }
  std::erase_if(removed, [&](const std::string& name) { return kept.contains(name); });
  return removed;
}

}  // namespace

void OwedCases::note(const git::Objects& objects, const pick::Comparison& backport,
                     const StepResults& steps) {
  if (std::ranges::none_of(steps, [](const StepResult& step) { return step.counts.has_value(); })) return;
  syntax::NameSet defined;
  for (const auto& change : objects.diff(backport.target, backport.result))
    add_tests_in(defined, objects, change.path, change.after);
  for (const auto& step : steps) {
    if (!step.counts) continue;
    OfStep& known = steps_[step.name];
    known.last_seen.clear();
    for (const auto& outcome : step.outcomes) known.last_seen.insert(outcome.first);
    for (const auto& one : step.cases) {
      if (!one.is_new_failure() && !(one.is_own && one.has_passed())) continue;
      known.owed[one.name] =
          one.has_passed() || one.before == CaseStatus::passed || is_named_after_any(one.name, defined);
    }
  }
}

std::optional<std::string> OwedCases::unmet(const git::Objects& objects, const pick::Comparison& backport,
                                            const StepResults& steps) const {
  if (steps_.empty()) return std::nullopt;
  const syntax::NameSet removed = removed_by_change(objects, backport);
  for (const auto& step : steps) {
    const auto known = steps_.find(step.name);
    if (step.kind != StepKind::verify || known == steps_.end()) continue;
    const bool has_new_passes = std::ranges::any_of(step.outcomes, [&](const auto& outcome) {
      return outcome.second == CaseStatus::passed && !known->second.last_seen.contains(outcome.first);
    });
    Strings lacking;
    for (const auto& [name, is_test] : known->second.owed) {
      const auto now = step.outcomes.find(name);
      const bool is_gone = now == step.outcomes.end();
      if (is_gone ? (is_test || !has_new_passes) && !is_named_after_any(name, removed)
                  : now->second == CaseStatus::skipped)
        lacking.push_back(name + (is_gone ? " is gone" : " is skipped"));
    }
    if (!lacking.empty())
      return fmt::format("tests that have to pass no longer run in step '{}' ({})", step.name,
                         summarise(lacking));
  }
  return std::nullopt;
}

}  // namespace backhaul::repair
