#include "publish/readiness.hpp"

#include <algorithm>

#include "syntax/language.hpp"

namespace backhaul::publish {
namespace {

/// Why it is not ready although nothing has failed, if so.
std::string why_held_back(const Backport& backport) {
  for (const auto& concern : backport.concerns()) {
    if (has({ConcernKind::reverted, ConcernKind::excluded}, concern.kind))
      return "it may no longer be wanted";
  }
  const Candidate& candidate = backport.candidate.value();
  const StepResults& steps = backport.verification.value().steps;
  if (std::string why = why_tests_did_not_run(steps); !why.empty()) return why;
  if (any_with(steps, StepStatus::passed, StepKind::verify)) return "";
  if (candidate.needs_review() && (!candidate.by_person || has_repair(candidate.work.resolutions)))
    return "conflicts were settled and no verify step has passed";
  return backport.concerns().empty() ? "" : "it has concerns and no verify step has passed";
}

/// Without a verify command, the policy leaves all testing to the project's own CI.
bool misses_a_runtime(const Backport& backport) {
  return !backport.remarks.untested_runtimes.empty() &&
         std::ranges::any_of(backport.verification.value().steps, [](const StepResult& step) {
           return step.kind == StepKind::verify && !step.tree.empty();
         });
}

/// Whether a path rule left out tests of the change, and the reports show none of its others.
bool lost_its_tests(const Backport& backport) {
  const StepResults& steps = backport.verification.value().steps;
  const auto is_lost_test = [](const Resolution& one) {
    return !one.dropped.empty() && syntax::is_test_file(one.path);
  };
  return std::ranges::any_of(backport.candidate.value().work.resolutions, is_lost_test) &&
         std::ranges::any_of(steps, [](const StepResult& step) { return step.counts.has_value(); }) &&
         std::ranges::none_of(steps, [](const StepResult& step) {
           return std::ranges::any_of(step.cases, &TestCase::is_own);
         });
}

}  // namespace

Readiness readiness_of(const policy::PullRequestOptions& options, const Backport& backport,
                       const std::optional<Proof>& proof, const std::string& why_not, bool wants_draft) {
  const std::string held_back = proof ? why_held_back(backport) : why_not;
  if (!proof || !held_back.empty()) return {.held_back = held_back, .draft = true};
  const bool draft = wants_draft || options.draft;
  return {.proof = proof,
          .draft = draft,
          .auto_merge = options.auto_merge != policy::AutoMerge::off && !draft && proof->is_complete() &&
                        !backport.candidate->needs_review() && backport.concerns().empty() &&
                        !misses_a_runtime(backport) && !lost_its_tests(backport)};
}

}  // namespace backhaul::publish
