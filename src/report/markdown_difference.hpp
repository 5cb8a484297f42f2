#pragma once

#include "model/result.hpp"

namespace backhaul::report {

/// Whether a backport is the same change as its original, and the conflicts that were settled in it, in a
/// sentence or two. Empty if there is no original and nothing was settled.
std::string md_likeness(const Result& result);

/// Each file that differs from the original or had a conflict, with the reason and a diff. What the policy
/// decided is folded. At most `limit` bytes.
std::string md_differences(const Result& result, size_t limit);

}  // namespace backhaul::report
