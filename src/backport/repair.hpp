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

/// What a brief says about a backport before any attempt.
repair::Situation situation_of(const pick::Context& context, const Backport& backport);

/// The guards for a repair under this policy.
repair::Guards guards_for(const git::Repository& repo, const policy::Policy& policy,
                          const Settings& settings);

}  // namespace backhaul::backport
