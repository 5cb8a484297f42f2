#pragma once

#include "git/objects.hpp"
#include "model/step_result.hpp"
#include "runtime/runtime.hpp"

namespace backhaul::runtime {

/// The packages of a tree that hold some files. A file belongs to the nearest folder above it in which a
/// manifest gives a range of versions.
struct Packages {
  git::Oid tree;
  Strings files;
};

/// All the packages of a tree, but for examples, test data and copies of other projects.
Packages all_packages(const git::Objects& objects, const git::Oid& tree);

/// Whether to fetch the manifests that a partial clone lacks, or to say nothing of their runtime.
enum class Missing { fetch, skip };

/// The oldest release series of each of the target's packages, where the source no longer supports it.
Releases older_than_source(const git::Objects& objects, const Packages& target, const Packages& source,
                           Missing missing = Missing::fetch);

/// The texts of those of `releases` on which no verify step has passed. Where steps on a runtime report test
/// cases, only they count: a linter may run on another version than the tests do.
Strings not_tested(const Releases& releases, const StepResults& steps);

}  // namespace backhaul::runtime
