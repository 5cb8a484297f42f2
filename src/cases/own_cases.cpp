#include "cases/own_cases.hpp"

#include <algorithm>
#include <map>

#include "syntax/language.hpp"
#include "util/files.hpp"
#include "util/pattern.hpp"

namespace backhaul::cases {
namespace {

using syntax::count_word;
using Found = std::vector<const Case*>;

template <typename Predicate>
Found those_that(Found cases, Predicate predicate) {
  std::erase_if(cases, [&](const Case* one) { return !predicate(*one); });
  return cases;
}

/// Runners differ in what they say of a case's place, so a sign of it only chooses among cases.
template <typename Predicate>
Found prefer(const Found& cases, Predicate predicate) {
  Found preferred = those_that(cases, predicate);
  return preferred.empty() ? cases : preferred;
}

std::set<std::string> names_of(const Found& cases) {
  std::set<std::string> names;
  for (const Case* one : cases) names.insert(one->name);
  return names;
}

bool mentions(const Case& one, std::string_view word) {
  return count_word(one.group, word) + count_word(one.bare, word) + count_word(one.file, word) +
             count_word(one.suite, word) + count_word(one.report, word) >
         0;
}

std::string without_test_affix(std::string_view name) {
  static const Pattern affix(R"(^tests?[_-]|[_.-]tests?$)");
  return replace_all(affix.replace(lower(name), ""), "-", "_");
}

/// Its words, in lower case and between spaces, since runners rewrite what separates them.
std::string plain_words(std::string_view text) {
  static const Pattern separator("[^a-z0-9]+");
  return separator.replace(" " + lower(text) + " ", " ");
}

/// Whether the case has the test's name. A name with a placeholder is known up to that.
bool is_named_after(const Case& one, std::string_view name) {
  const size_t placeholder = name.find_first_of("%$");
  if (placeholder == std::string_view::npos) return count_word(one.bare, name) > 0;
  return placeholder >= 4 && contains(one.bare, name.substr(0, placeholder));
}

bool is_among_modules(const TestFile& file) {
  return syntax::language_of(file.path).kind == syntax::Kind::program &&
         syntax::test_folder_of(file.path).empty();
}

/// The cases of one changed file.
class FileCases {
public:
  FileCases(const TestFile& file, const Found& all)
      : file_(file),
        stem_(fs::path(file.path).stem()),
        folder_(fs::path(file.path).parent_path().filename()) {
    const auto in_folder = [&](const Case& one) { return mentions(one, folder_); };
    const std::string subject = without_test_affix(stem_);
    by_path_ = prefer(those_that(all,
                                 [&](const Case& one) {
                                   return mentions(one, stem_) || (one.bare.size() <= subject.size() + 6 &&
                                                                   without_test_affix(one.bare) == subject);
                                 }),
                      in_folder);
    std::erase_if(by_path_, [&](const Case* one) { return file.is_code && is_of_another_file(*one); });
    // `lib/test_utils.py` is not `tests/test_utils.py`.
    if (file.tests.empty() && !folder_.empty() && syntax::test_folder_of(file.path).empty() &&
        syntax::is_test_file(file.path))
      by_path_ = those_that(by_path_, in_folder);
    tie_by_name(prefer(all, [&](const Case& one) { return one.group.ends_with("/" + folder_); }));
    if (std::ranges::all_of(file.tests, [](const auto& test) { return test.name.empty(); })) tie_by_text(all);
  }

  [[nodiscard]] Found all() const {
    Found found = by_path_;
    append(found, by_text_);
    for (const auto& named : by_name_) append(found, named.second);
    return found;
  }

  /// Adds the cases of the tests that the change adds or edits, and the names of those that have none.
  void add_changed(Found& changed, OwnCases& own, const CountNamesakes& count_namesakes) const {
    const Found added =
        those_that(by_text_, [&](const Case& one) { return count_word(file_.old_text, one.bare) == 0; });
    append(changed, added);
    if (file_.is_code && file_.old_text.empty() && file_.tests.empty()) own.added.merge(names_of(by_path_));
    for (const auto& test : file_.tests) {
      if (!test.is_changed) continue;
      // Some runners have one case for a whole file.
      const bool goes_by_file = by_name_.empty() || test.name.empty();
      Found found = !goes_by_file ? cases_of(test) : added.empty() ? all() : added;
      if (!goes_by_file && may_all_be_strangers(found, test, count_namesakes)) {
        own.ambiguous.merge(names_of(found));
        found.clear();
      }
      if (!goes_by_file && has_strangers(found, test)) {
        own.ambiguous.merge(names_of(found));
        append(changed, prefer(found, [](const Case& one) { return one.status == CaseStatus::skipped; }));
        continue;
      }
      append(changed, found);
      if (file_.old_text.empty() || !(goes_by_file || contains(file_.old_text, test.name)))
        own.added.merge(names_of(found));
      if (found.empty() && !is_nested(test))
        add_once(own.missing, test.name.empty() ? file_.path : test.name);
    }
  }

private:
  /// Whether its package is another folder, or its class names another file of tests, as `tests.test_b` does.
  [[nodiscard]] bool is_of_another_file(const Case& one) const {
    const syntax::Language& language = syntax::language_of(file_.path);
    const std::string module = language.module.captured(file_.path);
    if (module.empty()) return false;
    if (module == fs::path(file_.path).parent_path()) return !one.group.empty() && !mentions(one, folder_);
    const Strings parts = split(one.group, '.');
    if (const auto stem = std::ranges::find(parts, stem_); stem != parts.end()) {
      const Strings folders = split(file_.path, '/');
      return std::any_of(parts.begin(), stem, [&](const std::string& part) { return has(folders, part); }) &&
             *std::prev(stem) != folder_;
    }
    // The tests of a base class run under the names of the files that use it.
    const bool may_be_inherited = !language.test_file.matches(fs::path(file_.path).filename().string());
    if (may_be_inherited || mentions(one, stem_) || contains(one.group, "/")) return false;
    return std::ranges::any_of(parts, [&](const std::string& part) {
      return !syntax::is_one_of(part, {"test", "tests"}) &&
             language.test_file.matches(part + fs::path(file_.path).extension().string());
    });
  }

  void tie_by_name(const Found& cases) {
    for (const Case* one : cases) {
      std::string_view longest;
      for (const auto& test : file_.tests) {
        const auto rank = [&](std::string_view name) {
          return std::pair(!name.empty() && one->bare.ends_with(name), name.size());
        };
        if (rank(test.name) > rank(longest) && is_named_after(*one, test.name)) longest = test.name;
      }
      if (!longest.empty() && !is_of_another_file(*one)) by_name_[std::string(longest)].push_back(one);
    }
    for (auto& [name, found] : by_name_) {
      const auto ends_there = [&known = name](const Case& one) {
        return one.bare.ends_with(known) || contains(one.bare, known + "[") ||
               contains(one.bare, known + "/");
      };
      found = prefer(prefer(found, ends_there), [&](const Case& one) { return mentions(one, stem_); });
      found = prefer(found, [&](const Case& one) { return mentions(one, folder_); });
    }
  }

  /// A script, a table or a list of tests has their names in it.
  void tie_by_text(const Found& cases) {
    const std::string text = file_.text + file_.listing;
    const syntax::Pieces pieces = syntax::split_words(text);
    const std::set<std::string_view> words(pieces.begin(), pieces.end());
    by_text_ = those_that(cases, [&](const Case& one) {
      return one.bare.size() > 2 &&
             std::ranges::all_of(syntax::split_words(one.bare),
                                 [&](auto word) { return words.contains(word); }) &&
             count_word(text, one.bare) > 0;
    });
  }

  /// If the change gives an old test new parameters or subtests, only those.
  [[nodiscard]] Found cases_of(const TestFile::Test& test) const {
    const auto named = by_name_.find(test.name);
    if (named == by_name_.end()) return {};
    const auto in_group = [&](const Case& one) { return mentions(one, test.group); };
    const bool has_namesake = !test.group.empty() && std::ranges::any_of(file_.tests, [&](const auto& other) {
      return other.name == test.name && !other.group.empty() && other.group != test.group &&
             std::ranges::any_of(named->second, [&](const Case* one) { return mentions(*one, other.group); });
    });
    Found found = has_namesake ? those_that(named->second, in_group) : prefer(named->second, in_group);
    if (found.size() < 2 || count_word(file_.old_text, test.name) == 0) return found;
    const std::string added = plain_words(file_.added_lines);
    const std::string old = plain_words(file_.old_text);
    return prefer(found, [&](const Case& one) {
      const size_t at = one.bare.find(test.name);
      const std::string label =
          at == std::string::npos ? " " : plain_words(one.bare.substr(at + test.name.size()));
      return label != " " && contains(added, label) && !contains(old, label);
    });
  }

  /// Whether tests of other files have its title, in a report that does not tell them apart.
  [[nodiscard]] bool has_strangers(const Found& found, const TestFile::Test& test) const {
    std::map<std::tuple<std::string, std::string, std::string, std::string, std::string>, long> alike;
    const long own = std::ranges::count(file_.tests, test.name, &TestFile::Test::name);
    return std::ranges::any_of(found, [&](const Case* one) {
      return !mentions(*one, stem_) &&
             ++alike[{one->report, one->file, one->suite, one->group, one->bare}] > own;
    });
  }

  /// Whether nothing but their title ties the cases to this file, and other files have as many of that title.
  [[nodiscard]] bool may_all_be_strangers(const Found& found, const TestFile::Test& test,
                                          const CountNamesakes& count_namesakes) const {
    const auto is_tied = [&](const Case* one) {
      return mentions(*one, stem_) || mentions(*one, test.group) || contains(one->group, "/");
    };
    return !found.empty() && std::ranges::none_of(found, is_tied) &&
           found.size() <= count_namesakes(file_, test);
  }

  [[nodiscard]] bool is_nested(const TestFile::Test& test) const {
    return std::ranges::any_of(
        file_.tests, [&](const auto& outer) { return outer.start < test.start && test.end <= outer.end; });
  }

  const TestFile& file_;
  std::string stem_;
  std::string folder_;
  Found by_path_;
  Found by_text_;
  std::map<std::string, Found> by_name_;
};

}  // namespace

OwnCases find_own_cases(const TestFiles& files, const Cases& cases, bool runs_only_these,
                        const CountNamesakes& count_namesakes) {
  Found all;
  for (const auto& one : cases) all.push_back(&one);
  OwnCases own;
  Found changed;
  Found related;
  Strings silent;  // The files with code, of which no case is known.
  bool names_are_known = false;
  const bool others_explain_cases = all.empty() || std::ranges::any_of(files, [](const TestFile& file) {
                                      return !file.tests.empty() || !is_among_modules(file);
                                    });
  for (const auto& file : files) {
    const FileCases of_file(file, all);
    const Found found = of_file.all();
    const bool is_helper = file.is_code && file.tests.empty() && found.empty();
    const bool is_fixtures =
        syntax::language_of(file.path).fixtures.matches(fs::path(file.path).filename().string());
    // A module that only its name makes a test of may be the fix itself.
    if (is_helper && !is_fixtures && is_among_modules(file) && (others_explain_cases || !runs_only_these))
      continue;
    own.files.push_back(file);
    of_file.add_changed(changed, own, count_namesakes);
    append(related, found);
    if (file.is_code && found.empty() && !is_fixtures && !(is_helper && runs_only_these))
      silent.push_back(file.path);
    names_are_known = names_are_known ||
                      std::ranges::any_of(file.tests, [](const auto& test) { return !test.name.empty(); });
  }
  if (changed.empty() && own.missing.empty()) changed = related;
  if (changed.empty() && own.missing.empty()) own.missing = silent;
  // Helpers and data alone are no tests.
  if (all.empty() && own.missing.empty()) return {};
  if (related.empty() && !names_are_known && !own.files.empty()) {
    related = all;
    own.is_guess = true;
    if (own.missing.empty()) changed = all;
    // Nothing shows that any of them reads new data, unless it fails without the fix.
    for (const auto& file : std::ranges::any_of(own.files, &TestFile::is_code) ? TestFiles() : own.files)
      own.missing.push_back(file.path);
  }
  own.changed = names_of(changed);
  own.related = names_of(related);
  return own;
}

}  // namespace backhaul::cases
