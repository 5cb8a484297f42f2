#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// Settles the conflicts that git's rerere has a resolution for in this clone. Its records are only read.
/// They do not say where they came from, so one that quotes an unpublished commit is passed over.
void replay_rerere(const Context& context, Attempt& attempt);

}  // namespace backhaul::pick
