#pragma once

#include "forge/forge.hpp"
#include "model/result.hpp"

namespace backhaul::backport {

/// The verify steps that the repository's own CI carries out on a result's pushed head.
class RemoteSteps {
public:
  RemoteSteps(forge::Forge& forge, Progress& progress, const policy::Branch& branch,
              const Environment& environment)
      : forge_(forge), progress_(progress), steps_(branch.steps.verify), environment_(environment) {}

  /// Each of these acts on the deferred steps of its kind, and says whether there were any.
  bool run_workflows(Result& result);
  /// Posts the comments that start checks.
  bool request_checks(Result& result);
  /// `since` is when CI could have started.
  bool await_checks(Result& result,
                    std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now());

  /// Leaves deferred, for this reason, the steps that backhaul itself would start with a dispatch or a
  /// comment.
  void withhold(Result& result, const std::string& why);

private:
  forge::Forge& forge_;
  Progress& progress_;
  std::vector<policy::Step> steps_;
  const Environment& environment_;
};

}  // namespace backhaul::backport
