#include "steps/test_files.hpp"

#include "syntax/language.hpp"
#include "util/files.hpp"

namespace backhaul::steps {

git::Edits changed_tests(const policy::Step& step, const std::vector<git::FileChange>& changes) {
  git::Edits tests;
  for (const auto& change : changes) {
    if (change.after && change.after->is_blob() && step.has_test(change.path) && !contains(change.path, "\n"))
      tests[change.path] = change.after;
  }
  return tests;
}

git::Edits test_helpers(const git::Objects& objects, const git::Edits& tests,
                        const std::vector<git::FileChange>& changes) {
  Strings new_names;
  for (const auto& change : changes) {
    if (!change.before && tests.contains(change.path)) new_names.push_back(fs::path(change.path).filename());
  }
  const auto names_a_new_test = [&](const git::FileChange& change) {
    if (new_names.empty()) return false;
    const std::string text = objects.content(change.after);
    return std::any_of(new_names.begin(), new_names.end(),
                       [&](const std::string& name) { return contains(text, name); });
  };
  git::Edits helpers;
  for (const auto& change : changes) {
    if (!change.after || !change.after->is_blob() || tests.contains(change.path)) continue;
    if (syntax::is_test_file(change.path) || names_a_new_test(change)) helpers[change.path] = change.after;
  }
  return helpers;
}

}  // namespace backhaul::steps
