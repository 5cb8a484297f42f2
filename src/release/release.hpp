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
};

/// `backhaul release`: the gate, the verify steps, the tag, then the release. A rerun does what is left.
report::ReleaseResult run_release(backport::Pipeline& pipeline, const ReleaseRequest& request);

}  // namespace backhaul::release
