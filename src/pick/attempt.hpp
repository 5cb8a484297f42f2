#pragma once

#include "git/merge.hpp"
#include "git/origin.hpp"
#include "policy/policy.hpp"

namespace backhaul::pick {

/// What is the same for every commit of one backport.
struct Context {
  const git::Repository& repo;
  git::Origin& origin;
  const policy::Policy& policy;
  policy::Branch branch;  ///< The target.
  git::Oid base;          ///< The target's commit that the backport starts from.
  std::string source;     ///< The source branch's name.
  /// Outputs of generators that will run. They are never merged: they keep the target's content.
  Globs regenerated;
  bool reuse = true;
  bool infer = true;
};

/// One stretch of a file that conflicted, beside what it became.
struct Excerpt {
  std::string base;
  std::string target;
  std::string source;
  std::string result;
};

/// Something done to a file that plain `git cherry-pick` would not have done.
struct Resolution {
  std::string path;
  std::string rule;
  bool needs_review = false;  ///< False where the policy decided, true where backhaul did.
  std::string detail;
  Strings dropped;  ///< The parts of the change that a path rule left out.
  std::vector<Excerpt> excerpts;
};

/// One commit's change made in one tree.
struct Attempt {
  git::Oid tree;  ///< With markers in the files that still conflict.
  std::vector<git::Conflict> conflicts;
  std::vector<Resolution> resolutions;
  Strings held;  ///< The `regenerated` files that the commit changes.
};

}  // namespace backhaul::pick
