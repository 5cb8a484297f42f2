#pragma once

#include "pick/compose.hpp"

/// The parts of a brief that describe one conflicting file, in Markdown.
namespace backhaul::repair {

/// Whether the conflict is gone from `files`, the tree of the checkout.
bool is_settled(const git::Objects& objects, const git::Conflict& conflict, const git::Oid& files);

/// The tree that `work` stopped on, with the source's side of each conflict that is still in it.
git::Oid with_sources_side(git::Objects& objects, const Composition& work);

/// Each conflict that the file has in the tree `files`, with its base and a few lines around it, or else what
/// each side did to the file.
std::string describe_conflict(const pick::Context& context, const git::Conflict& conflict,
                              const git::Oid& files);

/// The commits on each branch that made the conflicting lines differ since `fork`, where the branches parted.
std::string describe_history(const pick::Context& context, const Composition& work,
                             const git::Conflict& conflict, const git::Oid& fork);

}  // namespace backhaul::repair
