#pragma once

#include "model/change.hpp"
#include "steps/tested_step.hpp"

namespace backhaul::steps {

/// Where each of several changes lies among the commits of `whole`.
Parts parts_of(const git::Repository& repo, const Part& whole, const Changes& sources);

/// For each of the `parts` that has tests, its cases in the step's first report.
std::vector<TestedStep::Own> find_own(const git::Repository& repo, const Part& whole, const Parts& parts,
                                      const TestedStep& tested);

}  // namespace backhaul::steps
