#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// Makes a commit's change in the tree `onto`: by git's merge and the path rules, then by resolutions
/// that people made before, then by inference. What none of them settles stays in `conflicts`.
Attempt apply_commit(const Context& context, const git::Commit& commit, const git::Oid& onto);

}  // namespace backhaul::pick
