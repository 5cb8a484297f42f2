#pragma once

#include "backport/hand_off.hpp"
#include "backport/pipeline.hpp"

namespace backhaul::backport {

struct VerifyRequest {
  std::string entry;     ///< The matrix entry to run as, if any.
  fs::path result_file;  ///< Where to write the results for `publish`, if anywhere.
};

/// `backhaul verify`: the verify steps on the tip of each branch.
Results verify_branches(Pipeline& pipeline, const Strings& targets, const VerifyRequest& request);

/// `backhaul verify --hand-off`. It needs no token or network.
/// Generators that have not run yet run first; the result carries their output.
Results verify_hand_off(Pipeline& pipeline, const HandOff& hand_off, const VerifyRequest& request);

}  // namespace backhaul::backport
