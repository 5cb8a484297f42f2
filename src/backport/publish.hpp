#pragma once

#include "backport/metadata.hpp"
#include "git/clone.hpp"
#include "model/backport.hpp"
#include "model/options.hpp"

namespace backhaul::backport {

/// The publish stage. It writes to the remote and the forge, and runs no command of the policy's.

struct Published {
  Result result;
  bool awaits_checks = false;  ///< Whether `await_checks` has anything to wait for.
};

/// Pushes a backport's commits and opens or updates their pull request or, if `forge` is null, leaves them
/// on a local branch. A conflict or a failed step gets a draft only if the policy asks for one.
/// `require_base` throws if the target has lost the commit that the backport was built on.
Published publish(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                  const Options& options, const Backport& backport, const Environment& environment,
                  const std::function<void()>& require_base);

/// Waits for the checks of a published backport, and updates its pull request.
Result await_checks(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                    const Options& options, const Backport& backport, const Environment& environment,
                    const std::function<void()>& require_base);

}  // namespace backhaul::backport
