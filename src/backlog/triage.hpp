#pragma once

#include "git/clone.hpp"
#include "model/status.hpp"

namespace backhaul::backlog {

/// A change for a person to decide on.
struct Decision {
  Change change;
  std::string author;
  std::string why_listed;
};

/// What a branch is owed in whole or in part, in landing order, unless its exclusion is on the way. With
/// `unlabelled`, also the changes that nobody asked for whose titles say that they fix something, in files
/// that the branch has. Those that were put off come last.
std::vector<Decision> decisions_for(git::Clone& clone, const history::BranchStatus& status, bool unlabelled);

/// Remembers, in this clone, that a person has seen a change and left it for later.
void put_off(const git::Repository& repo, const std::string& branch, const Change& change);

}  // namespace backhaul::backlog
