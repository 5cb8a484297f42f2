#include "repair/weakened_tests.hpp"

#include <fmt/format.h>

#include <array>

#include "pick/file_texts.hpp"
#include "syntax/test_shapes.hpp"

namespace backhaul::repair {
namespace {

enum Version : size_t { on_target, before_change, after_change, in_result };

/// How often each version has something.
using Tally = std::array<long, 4>;

struct TestTallies {
  std::string path;
  bool is_in_result = false;
  Tally definitions{};
  Tally skips{};
  std::map<std::string, Tally> assertions;
};

/// How many of something a faithful backport has, given how many the target has and the change adds.
long expected_count(const Tally& tally) {
  const auto [target, before, after, result] = tally;
  return before == 0 || target == after ? std::max(target, after) : target + after - before;
}

std::string harm_to(const TestTallies& test) {
  // The change edits a test that this branch never had.
  if (test.definitions[on_target] == 0 && test.definitions[before_change] > 0) return "";
  if (test.definitions[in_result] < expected_count(test.definitions))
    return test.definitions[on_target] == 0 ? "leaves out" : "removes";
  if (!test.is_in_result) return "";
  if (test.skips[in_result] >
      std::max({test.skips[on_target], test.skips[after_change], expected_count(test.skips)}))
    return "skips";
  bool lacks_one_of_the_source = false;
  long lost_of_target = 0;
  for (const auto& [shape, tally] : test.assertions) {
    const bool is_lost = tally[in_result] < expected_count(tally);
    if (is_lost && tally[after_change] > 0) lacks_one_of_the_source = true;
    if (is_lost) lost_of_target += expected_count(tally) - tally[in_result];
    // The change replaces an assertion that the target has in another form, so that one may go.
    lost_of_target -= std::max(0L, tally[before_change] - tally[after_change] - tally[on_target]);
  }
  return lacks_one_of_the_source || lost_of_target > 0 ? "weakens or changes an assertion of" : "";
}

}  // namespace

bool goes_with_change(const git::Objects& objects, const git::Oids& sources, const std::string& path) {
  const git::Oid before = objects.parent_tree(objects.commit(sources.front()));
  const git::Oid after = objects.tree_of(sources.back());
  for (fs::path part = path; !part.empty() && !objects.entry(after, part.string());
       part = part.parent_path()) {
    if (objects.entry(before, part.string())) return true;
  }
  return false;
}

bool is_for_tests(const policy::Branch& branch, const std::string& path) {
  return syntax::is_test_file(path) ||
         std::ranges::any_of(branch.steps.verify,
                             [&](const policy::Step& step) { return step.has_test(path); });
}

bool has_tests_among_code(const std::string& path) {
  return syntax::language_of(path).has_inline_tests && !syntax::is_test_file(path);
}

Concerns find_weakened_tests(const git::Objects& objects, const policy::Branch& branch,
                             const pick::Comparison& comparison, const Strings& repaired) {
  std::map<std::string, TestTallies> tests;
  const auto read = [&](const std::string& path, const std::optional<git::Entry>& entry, Version version) {
    const auto text = pick::read_text(objects, entry);
    if (!text) return;
    for (const auto& [name, shape] : syntax::read_tests(
             {*text, syntax::language_of(path)}, is_for_tests(branch, path) && !has_tests_among_code(path))) {
      TestTallies& test = tests[name.empty() ? path : name];
      if (test.path.empty()) test.path = path;
      if (version == in_result) test.is_in_result = true;
      test.definitions[version] += shape.definitions;
      test.skips[version] += shape.skips;
      for (const auto& assertion : shape.assertions) ++test.assertions[assertion][version];
    }
  };
  const auto changes = pick::files_changed_by(objects, comparison.sources);
  for (const auto& path : repaired) {
    const auto target = objects.leaf(comparison.target, path);
    const auto result = objects.leaf(comparison.result, path);
    if (!result && goes_with_change(objects, comparison.sources, path)) continue;
    read(path, target, on_target);
    // A runner finds its files by their names, so a test that moves to any other new file is gone.
    const syntax::Language& language = syntax::language_of(path);
    if (target || changes.contains(path) ||
        (language.is_code() && syntax::is_test_file(fs::path(path).filename().string())))
      read(path, result, in_result);
  }
  for (const auto& [path, change] : changes) {
    // The target may have a file of the change under another name.
    if (!has(repaired, path) && objects.leaf(comparison.result, path)) continue;
    read(path, change.before, before_change);
    read(path, change.after, after_change);
  }
  Concerns concerns;
  for (const auto& [name, test] : tests) {
    const std::string harm = has(repaired, test.path) ? harm_to(test) : "";
    const std::string what = name == test.path ? "the tests" : "the test " + name;
    if (!harm.empty())
      concerns.push_back({ConcernKind::weakened_test, test.path,
                          fmt::format("the repair {} {} in {}", harm, what, test.path)});
  }
  return concerns;
}

}  // namespace backhaul::repair
