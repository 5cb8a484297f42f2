#pragma once

#include "git/merge.hpp"
#include "model/resolution.hpp"

namespace backhaul {

/// A backport's commits in the making.
struct Composition {
  git::Oid head;
  git::Oids remaining;  ///< Still to pick. After a stop, the first is the one that conflicts.
  std::vector<Resolution> resolutions;
  Strings held;
  std::vector<git::Conflict> conflicts;
  git::Oid marked_tree;  ///< After a stop, the tree with conflict markers.
  bool signoff = false;
};

}  // namespace backhaul
