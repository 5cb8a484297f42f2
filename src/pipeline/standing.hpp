#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// How far a job's pull request can be trusted, as its results stand.
struct Standing {
  /// Why it must be a draft for now, if so; another run may remove the reason.
  std::optional<std::string> held_back;
  bool draft = false;
  bool auto_merge = false;
};

Standing standing_of(const policy::Policy& policy, const Options& options, const Job& job);

}  // namespace backhaul::pipeline
