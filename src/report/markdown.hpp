#pragma once

#include "model/result.hpp"

namespace backhaul::report {

/// What a pull request says after its opening words: the verdict, how it compares with the original, and its
/// tests. `state` is a sentence of Markdown on why it is not ready, if it is not. At most `limit` bytes.
std::string markdown_details(const Result& result, const std::string& state, size_t limit);

/// Whether a description has a verdict that is better than `untested`.
bool claims_tests_passed(std::string_view description);

/// In place of `details`, once their verdict on the commit `head` no longer holds. `why` is a clause of
/// Markdown.
std::string markdown_outdated(std::string_view details, const std::string& head, std::string_view why,
                              size_t limit);

/// One target's outcome, for a job summary, or with `change` for the comment on that one of its sources.
std::string markdown_outcome(const Result& result, const Change* change = nullptr);

}  // namespace backhaul::report
