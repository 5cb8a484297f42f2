#pragma once

#include "git/clone.hpp"
#include "saved/hand_off.hpp"

namespace backhaul::ci {

/// One job of an Actions matrix.
struct MatrixJob {
  std::string target;
  policy::MatrixEntry entry;
};

/// The matrix for the tips of these branches.
std::vector<MatrixJob> branch_matrix(git::Clone& clone, const policy::Policy& policy, const Strings& targets);

/// The matrix for the results in a hand-off.
std::vector<MatrixJob> hand_off_matrix(const saved::HandOff& hand_off);

/// `{"include": [...]}` on one line, as `strategy.matrix` takes it.
std::string matrix_json(const std::vector<MatrixJob>& jobs);

}  // namespace backhaul::ci
