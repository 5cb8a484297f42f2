#pragma once

#include "backport/pipeline.hpp"
#include "report/release.hpp"

namespace backhaul::release {

/// `backhaul retire`. The first outcome is for the branch, the second for the change to the policy. A rerun
/// does what is left.
report::Outcomes run_retire(backport::Pipeline& pipeline, const std::string& branch);

/// Closes a branch's open backports and deletes its labels. Adds what it did, or what failed, to `outcome`.
void close_line(backport::Pipeline& pipeline, const std::string& branch, report::Outcome& outcome);

}  // namespace backhaul::release
