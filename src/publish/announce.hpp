#pragma once

#include <vector>

#include "forge/forge.hpp"
#include "model/backport.hpp"
#include "publish/outbox.hpp"

namespace backhaul::publish {

/// Tells each source pull request, in its one comment, what became of these backports. A failure becomes a
/// warning of theirs.
void comment_on_sources(forge::Forge& forge, Outbox& outbox, const std::vector<Backport*>& backports);

}  // namespace backhaul::publish
