#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// All that `continue` needs, as it was when the backport paused.
struct PausedState {
  Job job;
  Options options;
  PolicyText policy;
  bool local = false;
  std::string remote;
  std::string repository;
};

void save_paused(const fs::path& file, const PausedState& state);
PausedState load_paused(const fs::path& file);

}  // namespace backhaul::pipeline
