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

/// Why the steps say nothing of a change although they ran: its tests were skipped, or never collected. Empty
/// if that is not so. In a backport of several changes, it names those of which it is.
std::string why_tests_did_not_run(const StepResults& steps);

/// Whether a case fails on the target too, or is flaky, or did not run and may be the one test of a fix that
/// no other confirms. It blocks nothing, but a person has to look.
bool has_unreliable_cases(const StepResults& steps);

}  // namespace backhaul
