#pragma once

#include "pick/compose.hpp"

/// The parts of a brief that describe one conflicting file, in Markdown.
namespace backhaul::repair {

/// Each conflict of the file with its base and a few lines around it, or else what each side did to the file.
std::string describe_conflict(const pick::Context& context, const git::Conflict& conflict);

/// The commits on each branch that made the conflicting lines differ since `fork`, where the branches parted.
std::string describe_history(const pick::Context& context, const Composition& work,
                             const git::Conflict& conflict, const git::Oid& fork);

}  // namespace backhaul::repair
