#pragma once

#include <functional>

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// Whether two paths of a file differ in a folder that is named after a release. To rename `unreleased/` to
/// `1.1.0/` is to close it, and new files do not follow.
bool is_filed_under_release(const std::string& from, const std::string& to);

/// Where git asks whether a new file should follow its renamed folder, merges again and lets it.
void follow_folders(const Context& context, const git::Sides& sides, Attempt& attempt);

/// Settles the conflicts in which both sides' edits can be kept, file by file. A conflict whose result
/// was rejected as doubtful gets a note that says why. `tick` is called before each file, and may throw.
void infer_conflicts(
    const Context& context, const git::Commit& commit, const git::Oid& onto, Attempt& attempt,
    const std::function<void()>& tick = [] {});

}  // namespace backhaul::pick
