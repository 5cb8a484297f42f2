#pragma once

#include "check/check.hpp"

namespace backhaul::check {

/// Notes a problem if an open pull request was branched from another long-lived branch than its base, and
/// so brings that branch's commits along.
void check_base(backport::Pipeline& pipeline, Check& check);

/// Notes what the state and the version lines of a release branch have against a pull request into it.
/// `before` is the commit that it starts from.
void check_branch_rules(backport::Pipeline& pipeline, Check& check, const git::Oid& before,
                        const git::Oid& after);

}  // namespace backhaul::check
