#pragma once

#include "repair/guards.hpp"
#include "steps/runner.hpp"

namespace backhaul::repair {

struct AgentRun {
  StepResult result;        ///< Failed if the command did, or if the guards refuse its edits.
  git::Oid tree;            ///< The files as it left them if it passed, and otherwise as it got them.
  std::string explanation;  ///< The end of its standard output, without secrets.
  bool cannot_start = false;
};

/// Runs the repair command once, with `brief`, in a fresh checkout of `start`.
AgentRun run_agent(steps::Runner& runner, const policy::RepairOptions& options, const Guards& guards,
                   const git::Oid& start, const std::string& brief);

}  // namespace backhaul::repair
