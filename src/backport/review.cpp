#include "backport/review.hpp"

#include <fmt/format.h>

#include <set>

#include "pick/cross_check.hpp"
#include "pick/difference.hpp"
#include "repair/apply.hpp"
#include "repair/weakened_tests.hpp"
#include "syntax/language.hpp"

namespace backhaul::backport {

Review review(pick::Context context, const Plan& plan, const Candidate& candidate,
              const git::Oid& published) {
  if (candidate.has_conflicts() || plan.sources.empty() || plan.tree) return {};
  context.base = candidate.base;
  Composition work = candidate.work;
  work.head = published;
  const git::Oids commits = commits_of(plan.sources);
  Review found;
  concerns::run_check(found.concerns, "any concern", [&] {
    concerns::Findings findings = concerns::find_concerns(context, commits, work);
    found.missing = std::move(findings.missing);
    return findings.concerns;
  });
  if (!has_repair(work.resolutions)) return found;

  const git::Objects& objects = context.repo.objects();
  const pick::Comparison comparison{commits, objects.tree_of(candidate.base), objects.tree_of(published)};
  const Strings paths = repair::repaired_paths(work.resolutions);
  for (const auto check : {repair::find_edited_steps, repair::find_weakened_tests}) {
    concerns::run_check(found.concerns, "harm to its tests",
                        [&] { return check(objects, context.branch, comparison, paths); });
  }
  return found;
}

ComparedFiles compare_with_original(const git::Objects& objects, const Plan& plan, const Candidate& candidate,
                                    const Verification& verification) {
  if (plan.sources.empty() || plan.tree) return {};
  ComparedFiles files = pick::compare_files(
      objects, {commits_of(plan.sources), objects.tree_of(candidate.base), verification.tree});
  const Strings rewritten = objects.changed_paths(objects.tree_of(candidate.work.head), verification.tree);
  std::set<std::string> regenerated(rewritten.begin(), rewritten.end());
  if (any_with(verification.steps, StepStatus::passed, StepKind::generate) &&
      !verification.awaits_generator())
    regenerated.insert(candidate.work.held.begin(), candidate.work.held.end());
  for (auto& file : files) {
    file.is_regenerated = regenerated.contains(file.path);
    file.awaits_generator = !file.is_regenerated && has(candidate.work.held, file.path);
  }
  return files;
}

Concerns check_regenerated(const git::Objects& objects, const Candidate& candidate,
                           const Verification& verification, const ComparedFiles& files) {
  const auto is_lesser = [](const std::string& path) {
    return syntax::is_documentation(path) || syntax::is_test_file(path);
  };
  const auto file = std::ranges::find_if(files, [&](const ComparedFile& one) {
    return one.is_regenerated && !one.commits.empty() && !is_lesser(one.path);
  });
  if (file == files.end() ||
      !std::ranges::all_of(objects.changed_paths(objects.tree_of(candidate.base), verification.tree),
                           is_lesser))
    return {};
  return {{ConcernKind::dropped, file->path,
           fmt::format(
               "regenerating {} undid the change to it, and what remains changes only tests or documentation",
               file->path)}};
}

Concerns check_closed_pulls(const git::Objects& objects, forge::Forge& forge, const Changes& changes) {
  Concerns concerns;
  for (const auto& change : changes) {
    if (!change.pull || change.pull->open || change.pull->merged) continue;
    const auto files = forge.files_of(change.pull->number);
    const git::Oid before = objects.parent_tree(objects.commit(change.commits.front()));
    const pick::CrossCheck compared =
        files ? pick::cross_check(objects, before, objects.tree_of(change.commits.back()), *files)
              : pick::CrossCheck{.objection = "it is too large to compare with what landed"};
    if (compared.identical) continue;
    // A part that the base had already is no objection, but an earlier commit of the same push may hold it.
    const std::string objection =
        compared.objection.empty() ? "earlier commits may hold a part of its change" : compared.objection;
    concerns.push_back(
        {ConcernKind::other_change, "",
         fmt::format("{} was closed by a commit, not merged, and {}", change.reference(), objection)});
  }
  return concerns;
}

}  // namespace backhaul::backport
