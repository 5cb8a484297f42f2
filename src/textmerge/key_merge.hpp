#pragma once

#include <functional>
#include <optional>
#include <string>

#include "syntax/language.hpp"
#include "textmerge/lines.hpp"

namespace backhaul::textmerge {

/// Gives the target's file as it was at the merge base, if it existed then.
using ReadMergeBase = std::function<std::optional<std::string>()>;

/// Makes the source's change in the target key by key, wherever the target has each key, and keeps the
/// target's layout. Nothing if the sides disagree on a key, or if the change depends on the order of entries.
///
/// There is one exception: the source's newer version of a dependency replaces the target's, if the target is
/// only behind within the same major version and has not lowered it since the merge base.
std::optional<std::string> merge_by_key(const Sides& sides, const Language& language,
                                        const ReadMergeBase& at_merge_base);

}  // namespace backhaul::textmerge
