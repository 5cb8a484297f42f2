#pragma once

#include "backport/step_source.hpp"
#include "git/clone.hpp"
#include "model/options.hpp"
#include "steps/runner.hpp"

namespace backhaul::backport {

/// Runs the policy's commands for one target on this machine.
class LocalSteps : public StepSource {
public:
  /// `entry` is the entry of the branch's matrix to run as.
  LocalSteps(git::Clone& clone, const policy::Policy& policy, const Settings& settings,
             const Options& options, const Plan& plan,
             std::optional<policy::MatrixEntry> entry = std::nullopt);

  bool will_run(const policy::Step& generator) override;
  Resolved resolve(const Composition& work) override;
  Repaired repair(const pick::Context& context, const Backport& backport) override;
  Verification regenerate(const Plan& plan, const Candidate& candidate) override;
  StepResults verify(const git::Oid& base, const git::Oid& head) override;

  /// Whether a step that failed on the candidate also fails on its base.
  bool fails_without_change(const Candidate& candidate, const StepResult& failed);
  steps::Runner& runner() { return runner_; }

private:
  /// Keeps the cache from code that an agent wrote, in this run or an earlier one.
  void guard_cache(const git::Oid& base, const git::Oid& head);

  const policy::Policy& policy_;
  const Settings& settings_;
  const Options& options_;
  Changes sources_;
  steps::Runner runner_;
};

}  // namespace backhaul::backport
