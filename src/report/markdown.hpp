#pragma once

#include "model/result.hpp"

namespace backhaul::report {

/// What a pull request says after its opening words: the verdict, how it compares with the original, and its
/// tests. `state` is a sentence of Markdown on why it is not ready, if it is not. At most `limit` bytes.
std::string markdown_details(const Result& result, const std::string& state, size_t limit);

/// One target's outcome, for a job summary, or with `change` for the comment on that one of its sources.
std::string markdown_outcome(const Result& result, const Change* change = nullptr);

}  // namespace backhaul::report
