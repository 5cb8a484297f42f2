#pragma once

#include "forge/forge.hpp"
#include "model/result.hpp"

namespace backhaul::backport {

/// Tells each source pull request, in its one comment, what became of these results. A failure becomes a
/// warning of theirs. `just_read` says that the comments which the forge has cached are still current.
void comment_on_sources(forge::Forge& forge, const std::vector<Result*>& results, bool just_read);

}  // namespace backhaul::backport
