#include "backport/second_look.hpp"

#include <fmt/format.h>

#include "pick/cross_check.hpp"
#include "pick/prerequisites.hpp"

namespace backhaul::backport {

concerns::Findings second_look(pick::Context context, const Plan& plan, const Candidate& candidate) {
  if (candidate.has_conflicts() || plan.sources.empty() || plan.tree) return {};
  context.base = candidate.base;
  const git::Objects& objects = context.repo.objects();
  const git::Oids commits = commits_of(plan.sources);
  if (objects.tree_of(candidate.work.head) == objects.tree_of(candidate.base))
    return {concerns::find_dropped(context, commits, candidate.work)};
  return concerns::find_concerns(context, commits, candidate.work);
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

git::Oids search_prerequisites(const pick::Context& context, const Plan& plan, const Candidate& candidate,
                               const std::vector<concerns::MissingName>& missing, Strings& warnings) {
  if (!candidate.has_conflicts() && missing.empty()) return {};
  git::Oids wanted = commits_of(plan.sources);
  if (candidate.has_conflicts()) wanted.resize(wanted.size() - candidate.work.remaining.size() + 1);
  context.repo.progress().tick("looking for prerequisites");
  git::Oids definers;
  pick::Prerequisites found;
  try {
    definers = concerns::find_definers(context, wanted, missing);
    wanted.insert(wanted.begin(), definers.begin(), definers.end());
    if (candidate.has_conflicts() || !definers.empty()) found = pick::find_prerequisites(context, wanted);
  } catch (const Error& error) {
    found.why_none = error.what();
  }
  context.repo.progress().tick("");
  if (!found.why_none.empty()) add_once(warnings, "the search for prerequisites gave up: " + found.why_none);
  append(found.commits, definers);
  return found.commits;
}

}  // namespace backhaul::backport
