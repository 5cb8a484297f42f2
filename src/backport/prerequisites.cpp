#include "backport/prerequisites.hpp"

#include "pick/prerequisites.hpp"

namespace backhaul::backport {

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
