#pragma once

#include "backport/values.hpp"
#include "concerns/concerns.hpp"
#include "forge/forge.hpp"

namespace backhaul::backport {

/// The concerns about a candidate. One that has conflicts, or that picks no change, has none.
concerns::Findings second_look(pick::Context context, const Plan& plan, const Candidate& candidate);

/// Any commit can close a pull request. This compares what such commits landed with the pull request itself.
Concerns check_closed_pulls(const git::Objects& objects, forge::Forge& forge, const Changes& changes);

/// The earlier commits that a candidate needs: to get past its conflict or, if it has none, for the names
/// that it lacks. Why the search gave up, if it did, is added to `warnings`.
git::Oids search_prerequisites(const pick::Context& context, const Plan& plan, const Candidate& candidate,
                               const std::vector<concerns::MissingName>& missing, Strings& warnings);

}  // namespace backhaul::backport
