#pragma once

#include "git/merge.hpp"
#include "steps/runner.hpp"

namespace backhaul::steps {

struct Resolved {
  StepResult result;
  git::Edits files;  ///< If it passed, every conflicted file as the command left it.
};

/// Runs the policy's resolver once for each conflicted file, in a checkout of the runner's commit, which
/// holds the markers. `source` is the commit being picked and `target` the one that it goes onto.
Resolved run_resolver(Runner& runner, const policy::ResolveOptions& options,
                      const std::vector<git::Conflict>& conflicts, const git::Oid& source,
                      const git::Oid& target);

}  // namespace backhaul::steps
