#include <fmt/format.h>

#include <set>

#include "git/line_diff.hpp"
#include "repair/weakened_tests.hpp"
#include "syntax/commands.hpp"
#include "syntax/language.hpp"

namespace backhaul::repair {
namespace {

/// `command`, and then each script of `tree` that it runs, however indirectly.
std::string with_its_scripts(const git::Objects& objects, const git::Oid& tree, std::string command) {
  std::set<std::string> read;
  for (size_t done = 0; done < command.size();) {
    const Strings programs = syntax::files_run_by(std::string_view(command).substr(done));
    done = command.size();
    for (const auto& path : programs) {
      if (syntax::language_of(path).kind != syntax::Kind::program && read.insert(path).second)
        command += "\n" + objects.content(objects.leaf(tree, path));
    }
  }
  return command;
}

/// Whether one edit adds or removes more lines than another.
bool does_more(const git::Objects& objects, const git::FileChange& edit, const git::FileChange& other) {
  const auto size = [&](const git::FileChange& change) {
    const auto lines = git::changed_lines(objects.content(change.before), objects.content(change.after));
    return std::pair(lines.added.size(), lines.removed.size());
  };
  const auto [added, removed] = size(edit);
  const auto [added_by_other, removed_by_other] = size(other);
  return added > added_by_other || removed > removed_by_other;
}

}  // namespace

Concerns find_edited_steps(const git::Objects& objects, const policy::Branch& branch,
                           const pick::Comparison& comparison, const Strings& repaired) {
  auto changes = pick::files_changed_by(objects, comparison.sources);
  Concerns concerns;
  Strings left = repaired;
  // A step may well run the very program that the change fixes.
  std::erase_if(left, [&](const std::string& path) {
    return changes.contains(path) && syntax::language_of(path).kind == syntax::Kind::program &&
           !path.ends_with("conftest.py");
  });
  for (const auto& step : branch.steps.verify) {
    const std::string command = with_its_scripts(objects, comparison.target, step.run);
    std::erase_if(left, [&](const std::string& path) {
      const git::FileChange edit{path, objects.leaf(comparison.target, path),
                                 objects.leaf(comparison.result, path)};
      if (!syntax::steers(path, command) || !does_more(objects, edit, changes[path])) return false;
      concerns.push_back(
          {ConcernKind::weakened_test, path,
           fmt::format("the repair edits {}, which decides what step '{}' checks", path, step.name)});
      return true;
    });
  }
  return concerns;
}

}  // namespace backhaul::repair
