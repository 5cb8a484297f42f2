#pragma once

#include <span>

#include "steps/tested_step.hpp"

namespace backhaul::steps {

/// Runs the steps in which cases failed on `base` as it is, to learn whether those fail there too.
void compare_with_target(Runner& runner, const git::Oid& base, std::span<TestedStep> steps);

/// Whether the verify step of that name fails on `base`, by its exit code. If it has `tests`, it gets those
/// of `head`'s changed tests that `base` has.
bool fails_on_target(Runner& runner, const git::Oid& base, const git::Oid& head, const std::string& name);

}  // namespace backhaul::steps
