#pragma once

#include "backport/pipeline.hpp"
#include "report/release.hpp"

namespace backhaul::release {

struct ReleaseRequest {
  std::string component;
  std::string version;    ///< `patch`, `minor`, `major` or a version; empty for the one that the branch has.
  std::string milestone;  ///< Narrows the gate.
  std::string since;      ///< The tag where the notes start; empty for the previous release.
  bool publish = false;   ///< Otherwise the release stays a draft.
  Strings own_runs;       ///< The id and the number of the workflow run that backhaul is in, if any.
};

/// `backhaul release`: the gate, the verify steps, the tag, then the release. A rerun does what is left.
report::ReleaseResult run_release(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                                  publish::Outbox& outbox, backport::Pipeline& pipeline,
                                  const ReleaseRequest& request);

}  // namespace backhaul::release
