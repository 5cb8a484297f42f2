#pragma once

#include <optional>
#include <string>

#include "model/backport.hpp"
#include "model/proof.hpp"

namespace backhaul::backport {

/// The end of the verify stage: what its results prove.
struct Proved {
  std::optional<Proof> proof;
  std::string why_not;  ///< Without a proof, the reason.
};

/// What the steps prove for a pull request, which needs those that `required` names.
Proved prove(const policy::Steps& steps, const Strings& required, const Verification& verification);

/// What they prove for a release, which needs every verify step that tests a branch and not a change.
Proved prove_release(policy::Steps steps, const Verification& verification);

}  // namespace backhaul::backport
