#pragma once

#include "model/backport.hpp"
#include "pick/compose.hpp"

namespace backhaul::backport {

/// Where the results of the policy's commands come from: this machine, or a hand-off from another.
class StepSource {
public:
  virtual ~StepSource() = default;

  /// Whether a generator will have run by the time the backport is published.
  virtual bool will_run(const policy::Step& generator) = 0;

  struct Resolved {
    StepResults steps;
    std::optional<git::Edits> files;  ///< Every conflicted file, if all were settled.
  };

  /// What the policy's resolver makes of the conflicts that `work` stopped on.
  virtual Resolved resolve(const Composition& work) = 0;

  struct Repaired {
    Candidate candidate;                       ///< The backport's own, unless a repair finished.
    std::optional<Verification> verification;  ///< The candidate's, if it was proved on the way.
    std::optional<Repair> report;
    StepResults failures;  ///< If it gave up: the step that its best attempt fails, and why it did.
  };

  /// What the policy's repair command makes of a backport that has a candidate and no proof yet.
  virtual Repaired repair(const pick::Context& context, const Backport& backport) = 0;

  /// Commits what the generators and formatters change. The result has no verify steps yet.
  virtual Verification regenerate(const Plan& plan, const Candidate& candidate) = 0;

  /// The verify steps' results for the commit `head`, which was made on `base`.
  virtual StepResults verify(const git::Oid& base, const git::Oid& head) = 0;
};

}  // namespace backhaul::backport
