#pragma once

#include "command.hpp"

namespace backhaul::cli {

/// Asks the person at the terminal what to backport, and where if `targets` is empty and labels do not
/// say. Returns words for `pick`; none if they chose nothing.
Strings choose_changes(Invocation& invocation, Strings& targets);

}  // namespace backhaul::cli
