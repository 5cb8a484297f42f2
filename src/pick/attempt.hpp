#pragma once

#include <functional>

#include "git/merge.hpp"
#include "git/origin.hpp"
#include "model/resolution.hpp"
#include "policy/policy.hpp"

namespace backhaul::pick {

/// A backport of the same change to another branch, which is not merged yet.
struct OtherBackport {
  std::string target;
  git::Oids commits;  ///< Those that its target lacks, oldest first.
  std::string where;  ///< For a reviewer, as in `#12` or `the paused backport`.
};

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
  /// Called only when a conflict needs them. May be empty.
  std::function<std::vector<OtherBackport>()> other_backports;
  /// From history: those of the commits to pick that the target has, each with its backport.
  std::map<git::Oid, git::Oid> backported;
  /// Whether the edit from one tree to another brings in a line of someone's unpublished commit. It is empty
  /// where the commits are thrown away.
  std::function<bool(const git::Oid& before, const git::Oid& after)> quotes_unpublished;
};

/// One commit's change made in one tree.
struct Attempt {
  git::Oid tree;  ///< With markers in the files that still conflict.
  std::vector<git::Conflict> conflicts;
  std::vector<Resolution> resolutions;
  Strings held;  ///< The `regenerated` files that the commit changes.
};

}  // namespace backhaul::pick
