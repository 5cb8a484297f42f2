#pragma once

#include <string>

namespace backhaul {

/// Where a release line lives. `Policy::target` makes one from its name.
struct Target {
  std::string name;    ///< What the policy, labels, `--to` and reports call it.
  std::string branch;  ///< The git branch that has its files, and that its pull requests go into.
  std::string folder;  ///< Where it is in that branch's tree; empty if it is the whole tree.

  bool operator==(const Target&) const = default;
};

}  // namespace backhaul
