#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/step_result.hpp"
#include "pick/difference.hpp"

namespace backhaul::repair {

/// The test cases that a repair has to end with passing: each that failed because of the backport, and each
/// of the change's own that ran. Without that, skipping or deleting a case would pass for fixing it.
class OwedCases {
public:
  /// Takes note of the reports for the tree `backport.result`, which a later attempt starts from.
  void note(const git::Objects& objects, const pick::Comparison& backport, const StepResults& steps);

  /// What a tree on which no step fails still owes, in words. A test that the change removes is not owed.
  [[nodiscard]] std::optional<std::string> unmet(const git::Objects& objects,
                                                 const pick::Comparison& backport,
                                                 const StepResults& steps) const;

private:
  struct OfStep {
    /// By name, whether it is known to be a test. Runners also report a file that does not load as a case,
    /// which gives way to its tests once it does.
    std::map<std::string, bool> owed;
    std::set<std::string> last_seen;  ///< All the cases of the latest report.
  };

  std::map<std::string, OfStep> steps_;
};

}  // namespace backhaul::repair
