#pragma once

#include "concerns/concerns.hpp"
#include "forge/forge.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {

struct Review {
  Concerns concerns;
  std::vector<concerns::MissingName> missing;
  std::string difference;  ///< After a repair: how the backport's change differs from the source's.
};

/// What a person should look at in a candidate, whoever made its files. `published` is its head, or that with
/// the commits of generators and formatters on top. One that has conflicts, or picks no change, draws
/// nothing.
Review review(pick::Context context, const Plan& plan, const Candidate& candidate, const git::Oid& published);

/// Any commit can close a pull request. This compares what such commits landed with the pull request itself.
Concerns check_closed_pulls(const git::Objects& objects, forge::Forge& forge, const Changes& changes);

}  // namespace backhaul::backport
