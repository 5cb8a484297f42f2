#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

/// Writes a git bundle with one parentless commit for each tree. It needs no history to be opened.
void write_bundle(const Repository& repo, const Oids& trees, const fs::path& file);

/// Adds a bundle's objects to the clone. Moves no ref.
void read_bundle(const Repository& repo, const fs::path& file);

}  // namespace backhaul::git
