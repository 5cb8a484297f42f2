#pragma once

#include "check/check.hpp"
#include "ci/intent.hpp"

namespace backhaul::bot {

/// Which part of the work this job does. With neither folder, all of it.
struct Part {
  fs::path hand_off;  ///< Prepare the work there, and write nothing to GitHub.
  fs::path publish;   ///< Publish the work that was prepared there.
  std::vector<fs::path> verdicts;
  bool dry_run = false;
  bool no_steps = false;
};

struct Outcome {
  Results results;
  std::optional<Check> check;
  Strings notices;
  /// Whether `results` are second tries, whose conflicts were reported the first time.
  bool retried = false;
  /// After preparing: whether the job that may write has anything to do.
  bool to_publish = false;
};

/// `backhaul bot`.
Outcome run_bot(pipeline::Session& session, const Event& event, const Inputs& inputs, const Part& part);

}  // namespace backhaul::bot
