#pragma once

#include "model/result.hpp"

namespace backhaul::report {

/// What a pull request says after its opening words: what was picked, settled, regenerated and tested.
/// At most `limit` bytes.
std::string markdown_details(const Result& result, size_t limit);

/// One target's outcome, for the comment on the source pull request or a job summary.
std::string markdown_outcome(const Result& result);
/// Where a step ran and why it ended as it did, as plain text.
std::string describe_step(const StepResult& step);

/// Whether a result lists prerequisites that are not among its sources.
bool lacks_prerequisites(const Result& result);

}  // namespace backhaul::report
