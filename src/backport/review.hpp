#pragma once

#include "concerns/concerns.hpp"
#include "forge/forge.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {

struct Review {
  Concerns concerns;
  std::vector<concerns::MissingName> missing;
};

/// What a person should look at in a candidate, whoever made its files. `published` is its head, or that with
/// the commits of generators and formatters on top. One that has conflicts, or picks no change, draws
/// nothing.
Review review(pick::Context context, const Plan& plan, const Candidate& candidate, const git::Oid& published);

/// The files that will be published, beside the source's change. Nothing for a plan that picks none.
ComparedFiles compare_with_original(const git::Objects& objects, const Plan& plan, const Candidate& candidate,
                                    const Verification& verification);

/// Any commit can close a pull request. This compares what such commits landed with the pull request itself.
Concerns check_closed_pulls(const git::Objects& objects, forge::Forge& forge, const Changes& changes);

/// A concern if the change only edited a generated file by hand, which its generator has undone.
Concerns check_regenerated(const git::Objects& objects, const Candidate& candidate,
                           const Verification& verification, const ComparedFiles& files);

}  // namespace backhaul::backport
