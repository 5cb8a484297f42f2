#pragma once

#include "model/composition.hpp"
#include "pick/attempt.hpp"

namespace backhaul::pick {

/// Picks the remaining commits onto `head` until one conflicts. One that changes nothing is left out.
void compose(const Context& context, Composition& composition);

/// Commits `tree` as the outcome of the commit that conflicted, and carries on. `rule` says who made the
/// tree, and `note` is added to the commit's message.
void resume(const Context& context, Composition& composition, const git::Oid& tree, Rule rule = Rule::manual,
            const std::string& note = "");

/// The line that marks a commit as a repair command's work on a backport of `source`.
std::string repair_trailer(const git::Oid& source);
bool is_repair(const git::Commit& commit);
/// Whether `commit_own_work` made it, and nobody has amended it.
bool is_own_work(const git::Commit& commit);

/// Commits a tree that backhaul made itself. A trailer names the tree, so that a later run can tell the
/// commit from one that a person has amended.
git::Oid commit_own_work(const git::Repository& repo, const git::Oid& parent, const git::Oid& tree,
                         const std::string& message, bool signoff);

/// Whether backhaul could make every commit from the target to `tip` again, out of `sources`, so that
/// replacing them loses nobody's work.
bool is_reproducible(const Context& context, const git::Oid& tip, const git::Oids& sources);

}  // namespace backhaul::pick
