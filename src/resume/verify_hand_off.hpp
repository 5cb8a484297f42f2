#pragma once

#include "backport/verify_branch.hpp"
#include "saved/hand_off.hpp"

namespace backhaul::resume {

/// `backhaul verify --hand-off`. It needs no token or network.
/// Generators that have not run yet run first; the result carries their output.
Results verify_hand_off(backport::Pipeline& pipeline, git::Clone& clone, const policy::Policy& policy,
                        const saved::HandOff& hand_off, const backport::VerifyRequest& request);

}  // namespace backhaul::resume
