#pragma once

#include <functional>

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// Where git asks whether a new file should follow its renamed folder, merges again and lets it.
void follow_folders(const Context& context, const git::Sides& sides, Attempt& attempt);

/// Settles the conflicts in which both sides' edits can be kept, file by file. A conflict whose result
/// was rejected as doubtful gets a note that says why. `tick` is called before each file, and may throw.
void infer_conflicts(
    const Context& context, const git::Commit& commit, const git::Oid& onto, Attempt& attempt,
    const std::function<void()>& tick = [] {});

}  // namespace backhaul::pick
