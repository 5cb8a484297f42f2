#pragma once

#include "git/repository.hpp"

namespace backhaul::pick {

using Renames = std::map<std::string, std::string>;

/// For each of `paths` in the tree `from` that git's merge finds under another name in `to`, that name.
Renames find_renames(const git::Repository& repo, const git::Oid& from, const git::Oid& to,
                     const Strings& paths);

}  // namespace backhaul::pick
