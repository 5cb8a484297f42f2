#pragma once

#include "check/check.hpp"

namespace backhaul::check {

/// Finds what a pull request into a release branch backports, by its words and its commits' `cherry picked
/// from` lines, and the files in which its change from `before` to `after` is not a plain pick of that.
void compare_with_sources(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, Check& check,
                          const git::Oid& before, const git::Oid& after);

}  // namespace backhaul::check
