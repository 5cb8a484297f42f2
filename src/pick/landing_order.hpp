#pragma once

#include "git/origin.hpp"
#include "model/change.hpp"

namespace backhaul::pick {

/// Sorts changes as they landed and drops commits that are named twice.
void sort_by_landing(const git::Repository& repo, git::Origin& origin, Changes& changes);

}  // namespace backhaul::pick
