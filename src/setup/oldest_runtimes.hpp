#pragma once

#include "setup/doctor.hpp"
#include "setup/draft.hpp"

/// The part of `init` and `doctor` for release branches that support an older runtime than the source does.
namespace backhaul::setup {

/// Gives each such branch of the draft a matrix that covers its oldest runtimes, with a note. Returns whether
/// there was one. `has_three_jobs` says whether the forge can run the workflow that goes by a matrix.
bool add_runtime_matrices(git::Clone& clone, Draft& draft, bool has_three_jobs);

/// Whether the branch's matrix covers its oldest runtimes.
void examine_runtimes(git::Clone& clone, const policy::Policy& policy, const policy::Branch& branch,
                      Findings& findings);

/// For a repository whose workflow has one job, which takes no notice of a matrix.
void examine_unused_runtimes(const Installation& here, const std::string& workflow, Findings& findings);

}  // namespace backhaul::setup
