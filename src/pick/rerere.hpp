#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// Settles the conflicts that git's rerere has a resolution for in this clone. Its records are only read.
void replay_rerere(const git::Repository& repo, Attempt& attempt);

}  // namespace backhaul::pick
