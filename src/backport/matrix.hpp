#pragma once

#include "backport/hand_off.hpp"
#include "git/clone.hpp"

namespace backhaul::backport {

/// The name of the one entry that a branch without a `matrix` gets.
inline constexpr const char* default_entry = "default";

/// One job of an Actions matrix.
struct MatrixJob {
  std::string target;
  policy::MatrixEntry entry;
};

/// The matrix for the tips of these branches.
std::vector<MatrixJob> branch_matrix(git::Clone& clone, const policy::Policy& policy, const Strings& targets);

/// The matrix for the results in a hand-off.
std::vector<MatrixJob> hand_off_matrix(const HandOff& hand_off);

/// `{"include": [...]}` on one line, as `strategy.matrix` takes it.
std::string matrix_json(const std::vector<MatrixJob>& jobs);

}  // namespace backhaul::backport
