#pragma once

#include "backport/pipeline.hpp"
#include "report/release.hpp"

namespace backhaul::release {

struct CutRequest {
  std::string branch;
  std::string from;  ///< A commit of the source, or empty for its tip.
  std::string next;  ///< The source's next version: `minor`, `major` or a version. Empty to leave it alone.
};

/// `backhaul cut`. The first outcome is for the new branch, the second for the change to the policy, and any
/// others for the lines that it has ended and the source's version. A rerun does what is left.
report::Outcomes run_cut(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                         publish::Outbox& outbox, backport::Pipeline& pipeline, const CutRequest& request);

}  // namespace backhaul::release
