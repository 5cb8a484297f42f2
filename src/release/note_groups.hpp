#pragma once

#include "forge/forge.hpp"
#include "report/release.hpp"

namespace backhaul::release {

/// Puts each note in the first group that names one of its labels or a prefix of its title, as `fix` in
/// `fix(io): Close the file` or `[fix] Close the file`, and drops those that `omit` names so. Without groups,
/// the common prefixes have headings of their own. If no note belongs to a group, they stay one list.
report::Notes group_notes(std::vector<report::Note> notes, const policy::NotesOptions& options,
                          forge::Forge* forge);

}  // namespace backhaul::release
