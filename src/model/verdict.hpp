#pragma once

#include <string>

#include "model/change.hpp"
#include "model/step_result.hpp"
#include "util/names.hpp"

namespace backhaul {

/// What the verify steps showed, from least to most. docs/testing.md defines each.
enum class Verdict { untested, tested, fix_confirmed };
inline constexpr Names<Verdict, 3> verdict_name{{"untested", "tested", "fix-confirmed"}};

/// The verdict on one of the `sources` of a backport.
Verdict verdict_on(const Change& change, const Changes& sources, const StepResults& steps);

/// The lowest verdict on any of the `sources`, other than those that were only taken along as
/// `prerequisites`.
Verdict verdict_of(const Changes& sources, const Changes& prerequisites, const StepResults& steps);

}  // namespace backhaul
