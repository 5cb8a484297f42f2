#pragma once

#include "backport/hand_off.hpp"
#include "backport/pipeline.hpp"

namespace backhaul::backport {

/// `backhaul publish`: plans the hand-off's work again under the pipeline's own policy, and takes it through
/// the pipeline with the steps' results from the hand-off and from `result_paths`.
Results resume_hand_off(Pipeline& pipeline, const fs::path& folder, const HandOff& hand_off,
                        const std::vector<fs::path>& result_paths);

}  // namespace backhaul::backport
