#include "steps/own_tests.hpp"

#include <algorithm>
#include <limits>

#include "git/range.hpp"
#include "syntax/test_definitions.hpp"

namespace backhaul::steps {
namespace {

/// The tests of that name in the other files of `commit` that are in its language.
size_t count_namesakes(const git::Repository& repo, const git::Oid& commit, const cases::TestFile& file,
                       const std::string& name) {
  const syntax::Language& language = syntax::language_of(file.path);
  const Exit search = repo.attempt({{"grep", "-lzF", "-e", name, commit.hex(), "--"}});
  if (search.code > 1) return std::numeric_limits<size_t>::max();
  size_t count = 0;
  for (const auto& line : split(search.out, '\0')) {
    const std::string path = line.substr(line.find(':') + 1);
    if (path == file.path || &syntax::language_of(path) != &language) continue;
    const syntax::Code code(repo.objects().content(repo.objects().leaf(repo.objects().tree_of(commit), path)),
                            language);
    count += std::ranges::count(syntax::find_tests(code).definitions, name, &syntax::TestDefinition::name);
  }
  return count;
}

/// Leaves out the tests that a later change removes again, and the files in which that leaves none.
void keep_lasting_tests(const git::Objects& objects, const git::Oid& head, cases::TestFiles& files) {
  const auto has_changed = [](const cases::TestFile& file) {
    return std::ranges::any_of(file.tests, &cases::TestFile::Test::is_changed);
  };
  cases::TestFiles kept;
  for (auto& file : files) {
    const auto entry = objects.leaf(objects.tree_of(head), file.path);
    const std::string now = objects.content(entry);
    const bool had_changed = has_changed(file);
    std::erase_if(file.tests, [&](const auto& test) { return !contains(now, test.name); });
    if (entry && has_changed(file) == had_changed) kept.push_back(std::move(file));
  }
  files = std::move(kept);
}

}  // namespace

Parts parts_of(const git::Repository& repo, const Part& whole, const Changes& sources) {
  if (sources.size() < 2) return {whole};
  std::map<git::Oid, std::string> references;
  for (const auto& change : sources) {
    for (const auto& commit : change.commits) references[commit] = change.reference();
  }
  Parts parts;
  git::Oid before = whole.before;
  for (const auto& id : git::first_parent_range(repo, whole.before, whole.after)) {
    const git::Oids origins = origins_in(repo.objects().commit(id).message);
    const auto source = origins.empty() ? references.end() : references.find(origins.back());
    if (source != references.end()) {
      if (parts.empty() || parts.back().change != source->second) parts.push_back({source->second, before});
      parts.back().after = id;
    }
    before = id;
  }
  // A person may have squashed them. What the tests show is then of no one change.
  return parts.empty() ? Parts{whole} : parts;
}

std::vector<TestedStep::Own> find_own(const git::Repository& repo, const Part& whole, const Parts& parts,
                                      const TestedStep& tested) {
  const git::Objects& objects = repo.objects();
  const bool runs_only_these = contains(tested.step.run, "BACKHAUL_CHANGED_TESTS");
  const auto namesakes = [&](const cases::TestFile& file, const cases::TestFile::Test& test) {
    return runs_only_these ? 0 : count_namesakes(repo, whole.after, file, test.name);
  };
  std::vector<TestedStep::Own> all;
  for (const auto& part : parts) {
    cases::TestFiles files = test_files_of(
        objects, tested.step, objects.diff(objects.tree_of(part.before), objects.tree_of(part.after)));
    if (part.after != whole.after) keep_lasting_tests(objects, whole.after, files);
    cases::OwnCases own =
        cases::find_own_cases(files, *tested.first.reports.cases, runs_only_these, namesakes);
    if (!own.files.empty() && !(own.is_guess && tested.step.tests.empty()))
      all.push_back({part, std::move(own)});
  }
  return all;
}

}  // namespace backhaul::steps
