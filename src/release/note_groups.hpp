#pragma once

#include "forge/forge.hpp"
#include "report/release.hpp"

namespace backhaul::release {

/// Puts each note in the first group that names one of its labels or the prefix of its title, as `fix` in
/// `fix(io): Close the file`. Without groups, the common prefixes have headings of their own. If no note
/// belongs to a group, they stay one list.
report::Notes group_notes(const std::vector<report::Note>& notes, std::vector<policy::NotesGroup> groups,
                          forge::Forge* forge);

}  // namespace backhaul::release
