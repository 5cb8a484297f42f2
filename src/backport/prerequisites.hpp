#pragma once

#include "concerns/concerns.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {

/// The earlier commits that a candidate needs: to get past its conflict or, if it has none, for the names
/// that it lacks. Why the search gave up, if it did, is added to `warnings`.
git::Oids search_prerequisites(const pick::Context& context, const Plan& plan, const Candidate& candidate,
                               const std::vector<concerns::MissingName>& missing, Strings& warnings);

}  // namespace backhaul::backport
