#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// One job of a GitHub Actions matrix.
struct MatrixJob {
  std::string target;
  policy::MatrixEntry entry;
};

/// The matrix for the chosen branches.
std::vector<MatrixJob> branch_matrix(Session& session, const Options& options);
/// The matrix for the results in a hand-off.
std::vector<MatrixJob> hand_off_matrix(const fs::path& folder);
/// `{"include": [...]}` on one line, as `strategy.matrix` takes it.
std::string matrix_json(const std::vector<MatrixJob>& jobs);

struct Verification {
  std::string entry;     ///< The matrix entry to run as, if any.
  fs::path result_file;  ///< Where to write the verdicts for `publish`, if anywhere.
};

/// `backhaul verify`: the verify steps on the tip of each chosen branch.
Results verify_branches(Session& session, const Options& options, const Verification& verification);

/// `backhaul verify --hand-off`. It needs no token, network or clone; a clone that has the base lends the
/// steps its history and tags. Generators that have not run yet run first; the result carries their output.
Results verify_hand_off(Settings settings, Progress& progress, const Options& options,
                        const Verification& verification);

}  // namespace backhaul::pipeline
