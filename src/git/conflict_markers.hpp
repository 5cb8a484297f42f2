#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "git/merge.hpp"

namespace backhaul::git {

/// Whether `text`, the file at `path`, has a line of a conflict's markers that none of its `earlier` versions
/// had. `=======` is none where it underlines a heading. `width` is that of the file's markers.
bool has_leftover_markers(const std::string& path, std::string_view text, const Strings& earlier,
                          size_t width = 7);

/// The files of the tree `after` with such markers: those of `conflicts`, and any that was edited since the
/// tree `before`, which holds those conflicts.
Strings marked_files(const Objects& objects, const std::vector<Conflict>& conflicts, const Oid& before,
                     const Oid& after);

}  // namespace backhaul::git
