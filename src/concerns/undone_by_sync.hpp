#pragma once

#include "git/origin.hpp"
#include "model/concern.hpp"

namespace backhaul::concerns {

/// A concern for each of `paths` in which the branch at `tip` has an edit that `source` never had, so that
/// copying the source's file undoes it.
Concerns undone_by_sync(const git::Repository& repo, git::Origin& origin, const std::string& source,
                        const git::Oid& tip, const Strings& paths);

}  // namespace backhaul::concerns
