#pragma once

#include "backport/pipeline.hpp"
#include "saved/hand_off.hpp"

namespace backhaul::resume {

/// `backhaul publish`: plans the hand-off's work again under today's `policy`, and takes it through
/// the pipeline with the steps' results from the hand-off and from `result_paths`.
Results resume_hand_off(backport::Pipeline& pipeline, git::Clone& clone, const policy::Policy& policy,
                        forge::Forge* forge, const Settings& settings, const fs::path& folder,
                        const saved::HandOff& hand_off, const std::vector<fs::path>& result_paths);

}  // namespace backhaul::resume
