#pragma once

#include "backport/local_steps.hpp"
#include "repair/brief.hpp"
#include "repair/guards.hpp"

namespace backhaul::backport {

/// The repair stage. It works in a private checkout, without the forge's token.

/// Proves a backport's candidate. While a conflict remains or a step fails, it runs the policy's repair
/// command and proves the result, until that passes or the attempts are spent.
StepSource::Repaired run_repair(const pick::Context& context, const Settings& settings,
                                const Options& options, const Backport& backport, LocalSteps& steps);

/// `result`, which holds a candidate that a repair wrote part of, with what its reviewer needs: how it
/// differs from the source's change, and a concern for each test that it weakens.
Result with_repair_review(const pick::Context& context, Result result, const Candidate& candidate);

/// What a brief says about a backport before any attempt.
repair::Situation situation_of(const pick::Context& context, const Backport& backport);

/// The guards for a repair under this policy.
repair::Guards guards_for(const git::Repository& repo, const policy::Policy& policy,
                          const Settings& settings);

}  // namespace backhaul::backport
