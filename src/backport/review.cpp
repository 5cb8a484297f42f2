#include "backport/review.hpp"

#include <fmt/format.h>

#include "pick/cross_check.hpp"
#include "repair/apply.hpp"
#include "repair/weakened_tests.hpp"

namespace backhaul::backport {

Review review(pick::Context context, const Plan& plan, const Candidate& candidate,
              const git::Oid& /*published*/) {
  if (candidate.has_conflicts() || plan.sources.empty() || plan.tree) return {};
  context.base = candidate.base;
  const git::Objects& objects = context.repo.objects();
  const repair::Comparison comparison{commits_of(plan.sources), objects.tree_of(candidate.base),
                                      objects.tree_of(candidate.work.head)};
  if (comparison.result == comparison.target)
    return {concerns::find_dropped(context, comparison.sources, candidate.work)};
  const concerns::Findings findings = concerns::find_concerns(context, comparison.sources, candidate.work);
  Review found{findings.concerns, findings.missing};
  if (!has_repair(candidate.work.resolutions)) return found;
  const Strings paths = repair::repaired_paths(candidate.work.resolutions);
  found.difference = repair::describe_difference(objects, comparison, paths);
  append(found.concerns, repair::find_weakened_tests(objects, context.branch, comparison, paths));
  // Generated code lands later.
  if (candidate.work.held.empty())
    append(found.concerns, repair::find_dropped_code(objects, comparison, paths));
  return found;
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
