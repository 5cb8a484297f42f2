#pragma once

#include "backport/step_source.hpp"
#include "model/options.hpp"

namespace backhaul::backport {

/// The verify stage: generators, formatters, the API guard and the verify steps, as far as the options ask.
/// It can be called again for another candidate.
Verification verify(const git::Objects& objects, const policy::Policy& policy, const Options& options,
                    const Plan& plan, const Candidate& candidate, StepSource& steps);

/// Why there is nothing to publish, if the verified tree is the target's own.
std::optional<Stop> stop_if_unchanged(const git::Objects& objects, const std::string& target,
                                      const Candidate& candidate, const Verification& verification);

/// The paths that the candidate changes, and the generated ones that it held back.
Strings affected_paths(const git::Objects& objects, const Candidate& candidate);

/// Why a step is deferred that would have run an agent's code on the runners.
inline constexpr const char* repair_not_sent =
    "an agent wrote part of this, and `repair.send_to_runners` is off";

}  // namespace backhaul::backport
