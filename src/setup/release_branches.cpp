#include "setup/release_branches.hpp"

#include <cstring>
#include <map>

#include "util/pattern.hpp"

namespace backhaul::setup {
namespace {

/// A name such as release/v1.8-lts, taken apart.
struct VersionedName {
  std::string name;
  Strings before;
  Strings version;
  Strings after;

  [[nodiscard]] std::string shape() const { return join(before, "-") + " " + join(after, "-"); }
};

std::optional<VersionedName> take_apart(const std::string& name) {
  static const Pattern parts(R"(^(\D*?)(\d+(?:[._-](?:\d+|[xy]))*)((?:[._/-][a-z]+)*)$)");
  static const Pattern word("[a-z]+|[0-9]+");
  const std::string lowered = lower(name);
  const auto found = parts.find(lowered);
  if (!found) return std::nullopt;
  const auto words = [&](size_t group) {
    Strings all;
    for (const auto& one : word.find_all((*found)[group])) all.emplace_back(one[0]);
    return all;
  };
  return VersionedName{name, words(1), words(2), words(3)};
}

bool all_words_match(const Strings& words, const Pattern& pattern) {
  return std::all_of(words.begin(), words.end(), [&](const auto& word) { return pattern.matches(word); });
}

/// `alike` counts the branches that have the same words around another version.
bool is_release_branch(const VersionedName& branch, size_t alike) {
  static const Pattern release_word(
      "^(?:v|r|releases?|rel|stable|maint|maintenance|support|branch|lts|series)$");
  static const Pattern weak_ending(
      "^(?:releases?|stable|maint|maintenance|support|branch|lts|series|latest|test|dev|devel|staging|fixes)"
      "$");
  static const Pattern work_word(
      "^(?:fix|bug|bugfix|hotfix|feat|feature|issue|pr|pull|patch|bump|update|upgrade|chore|docs|test|wip|"
      "revert|"
      "backport|merge|sync|prepare|prep|cut|dependabot|renovate)$");
  // Dates and numbers such as 123-456 and 123-test are more often notes and issues.
  static const Pattern not_a_version(R"(\d{4}-\d\d-\d\d|^\d+(?:-\d+)*$)");
  if (not_a_version.matches(branch.name) || !all_words_match(branch.after, weak_ending)) return false;

  const bool has_parts = branch.version.size() > 1;
  if (all_words_match(branch.before, release_word))
    return has_parts || !branch.before.empty() || all_words_match(branch.after, release_word);

  // A product's name may come first, as in linux-6.1.y or releases/gcc-13, if several branches have it.
  Strings unknown = branch.before;
  std::erase_if(unknown, [](const auto& word) { return release_word.matches(word); });
  const bool says_release = release_word.matches(branch.before[0]) && branch.before[0].size() > 1;
  return alike > 1 && unknown.size() == 1 && !work_word.matches(unknown[0]) &&
         (says_release || (has_parts && !contains(branch.name, "/")));
}

}  // namespace

Strings release_branches_among(const Strings& names) {
  std::vector<VersionedName> branches;
  std::map<std::string, size_t> shapes;
  for (const auto& name : names) {
    if (auto branch = take_apart(name)) ++shapes[branches.emplace_back(std::move(*branch)).shape()];
  }
  std::erase_if(branches,
                [&](const auto& branch) { return !is_release_branch(branch, shapes[branch.shape()]); });
  std::stable_sort(branches.begin(), branches.end(), [](const auto& a, const auto& b) {
    return strverscmp(join(a.version, ".").c_str(), join(b.version, ".").c_str()) > 0;
  });
  Strings sorted;
  for (const auto& branch : branches) sorted.push_back(branch.name);
  return sorted;
}

}  // namespace backhaul::setup
