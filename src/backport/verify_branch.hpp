#pragma once

#include "backport/pipeline.hpp"

namespace backhaul::backport {

/// The name of the one entry that a branch without a `matrix` gets.
inline constexpr const char* default_entry = "default";

struct VerifyRequest {
  std::string entry;     ///< The matrix entry to run as, if any.
  fs::path result_file;  ///< Where to write the results for `publish`, if anywhere.
};

/// Runs the verify commands on a candidate, as the matrix entry of that name if any, after the generators if
/// they have not had their turn.
Backport verify_unpublished(git::Clone& clone, const policy::Policy& policy, Pipeline& pipeline, Plan plan,
                            const Candidate& candidate, const std::string& entry, bool generated);

/// The verify steps on a plan's base, which is published, so that those of the repository's own CI count too.
Backport verify_commit(git::Clone& clone, const policy::Policy& policy, Pipeline& pipeline, const Plan& plan,
                       const std::string& entry = "");

struct Verified {
  git::Oid handed;  ///< The tree that the steps were given.
  Backport backport;
};

/// Gives their results, and writes the file that the request names.
Results report_verified(git::Clone& clone, const policy::Policy& policy, const std::vector<Verified>& all,
                        const VerifyRequest& request);

/// `backhaul verify`: the verify steps on the tip of each branch.
Results verify_branches(git::Clone& clone, const policy::Policy& policy, Pipeline& pipeline,
                        const Strings& targets, const VerifyRequest& request);

}  // namespace backhaul::backport
