#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// `backhaul publish`: publishes a hand-off without running any command of the repository's.
///
/// The job that wrote it ran such commands, so it is not believed. The pick is made again here, under this
/// session's policy; the hand-off supplies only the content of files that a generator, a formatter or the
/// resolver may write. A verdict counts only for the very tree that is published.
Results publish_hand_off(Session& session, const fs::path& folder, const std::vector<fs::path>& verdict_paths,
                         bool dry_run);

}  // namespace backhaul::pipeline
