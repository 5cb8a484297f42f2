#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/change.hpp"

namespace backhaul::backlog {

/// A change for a person to decide on.
struct Decision {
  Change change;
  std::string author;
  std::string why_listed;
};

/// What a branch is owed, in landing order. With `unlabelled`, also the changes that nobody asked for whose
/// titles say that they fix something, in files that the branch has. Those that were put off come last.
std::vector<Decision> decisions_for(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                                    const std::string& branch, bool unlabelled);

/// Remembers, in this clone, that a person has seen a change and left it for later.
void put_off(const git::Repository& repo, const std::string& branch, const Change& change);

}  // namespace backhaul::backlog
