#pragma once

#include "steps/runner.hpp"

namespace backhaul::steps {

/// What a kind of step did to the runner's commit.
struct Rewrite {
  git::Oid tree;
  StepResults results;
  Strings warnings;
};

/// Whether a change to these paths calls for a generator: it has no inputs, or they include one of its
/// inputs or outputs.
bool is_triggered(const policy::Step& generator, const Strings& changed);

/// Runs the generators that `changed` calls for, or all of them if it is absent, up to the first that
/// fails. One that changes a file outside its outputs fails.
Rewrite generate(Runner& runner, std::optional<Strings> changed);

/// Runs the formatters. What they do to files other than `changed` is undone.
Rewrite format(Runner& runner, const Strings& changed);

/// Writes the list of the changed files that still exist, for commands that take file names.
fs::path list_files_for(Runner& runner, const Strings& changed);

}  // namespace backhaul::steps
