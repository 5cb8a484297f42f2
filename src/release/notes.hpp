#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/status.hpp"
#include "report/release.hpp"
#include "versions/component.hpp"

namespace backhaul::release {

/// The tag that `--since` names, which need not be the component's. A usage error if there is none.
versions::Tagged tag_named(git::Clone& clone, const std::string& name);

/// A component's changes up to `last` that `previous` did not have, oldest first and under their headings.
/// Backports and forward ports appear as their originals, which `status` tells for a release branch. Version
/// bumps, and changes that were reverted again, are left out. `forge` is null offline.
report::Notes collect_notes(git::Clone& clone, forge::Forge* forge, const policy::Component& component,
                            const git::Oid& last, const std::optional<versions::Tagged>& previous,
                            const std::vector<history::ChangeStatus>& status);

}  // namespace backhaul::release
