#pragma once

#include "backport/pipeline.hpp"
#include "model/result.hpp"

namespace backhaul::check {

enum class Fault { wrong_base, branch_state, version_line };
inline constexpr Names<Fault, 3> fault_name{{"wrong-base", "branch-state", "version-line"}};

/// A reason not to merge.
struct Problem {
  Fault fault;
  std::string message;
  std::string hint;
};

enum class Departure { resolved, changed, left_out, added };
inline constexpr Names<Departure, 4> departure_name{{"resolved", "changed", "left-out", "added"}};

/// A file in which a backport is not what picking its sources gives.
struct Difference {
  std::string path;
  Departure departure;
  std::string patch;  ///< As in `ComparedFile`.
};

struct Check {
  PullRequest pull;
  std::vector<Problem> problems;
  std::string right_base;  ///< Empty unless its base is wrong.
  Results results;         ///< A trial of its backport to each target, with no step run.
  Changes sources;         ///< Empty unless it is a backport.
  std::vector<Difference> differences;
  Strings warnings;

  [[nodiscard]] bool has_conflicts() const;
};

/// `backhaul check`. It reads the pull request's commits, and checks out and runs nothing. With no
/// `targets`, those of its labels are tried.
Check check_pull(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                 backport::Pipeline& pipeline, const PullRequest& pull, const Strings& targets);

}  // namespace backhaul::check
