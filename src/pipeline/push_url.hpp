#pragma once

#include "git/repository.hpp"

/// A remote can fetch from the project and, by its `pushurl`, push to a person's fork.
namespace backhaul::pipeline {

/// The URL of that fork, if pushes to `remote` miss the repository that it fetches from.
std::optional<std::string> fork_behind(const git::Repository& repo, const std::string& remote);

/// For release branches and tags, which are of no use in a fork. Throws a usage error if there is one.
void require_no_fork_behind(const git::Repository& repo, const std::string& remote);

}  // namespace backhaul::pipeline
