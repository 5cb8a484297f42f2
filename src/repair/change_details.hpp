#pragma once

#include "repair/brief.hpp"
#include "repair/sections.hpp"

namespace backhaul::repair {

/// The parts of a brief that quote `commits`: their messages, the diff of the fix, and that of its tests and
/// documentation.
void add_change(Sections& sections, const pick::Context& context, const Situation& situation,
                const git::Oids& commits);

}  // namespace backhaul::repair
