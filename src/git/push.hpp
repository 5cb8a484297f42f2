#pragma once

#include "git/tags.hpp"

/// Only src/publish may push.
namespace backhaul::git {

/// Sets a branch on the remote to `commit`, or deletes it, if it is still at `expected`. Returns false
/// if it is not. Any other refusal is a git error that explains it.
bool push_ref(const Repository& repo, Origin& origin, const std::string& branch,
              const std::optional<Oid>& commit, const std::optional<Oid>& expected);

/// Gives the remote a tag. One that it has on the same commit will do; one on another is never moved.
void push_tag(const Repository& repo, const Origin& origin, const std::string& name, const Tag& tag);

}  // namespace backhaul::git
