#pragma once

#include "pick/compose.hpp"

/// How a repair's trees become commits. The job that publishes a hand-off makes them in the same way.
namespace backhaul::repair {

/// `onto` with the edits from `before` to `after`, other than those to files that are generated again.
git::Oid with_edits(const pick::Context& context, const git::Oid& onto, const git::Oid& before,
                    const git::Oid& after);

/// Commits `tree` for the commit that `work` stopped on, and picks the remaining ones.
Composition settle_conflicts(const pick::Context& context, Composition work, const git::Oid& tree);

/// Adds a commit with `tree` to the finished backport of `sources`.
Composition add_correction(const pick::Context& context, Composition work, const git::Oids& sources,
                           const git::Oid& tree);

/// `work`'s tree with the correction that another target's backport of `sources` got, if there is one that
/// applies.
std::optional<git::Oid> find_correction(const pick::Context& context, const Composition& work,
                                        const git::Oids& sources);

/// The files that a repair settled or edited.
Strings repaired_paths(const std::vector<Resolution>& resolutions);

}  // namespace backhaul::repair
