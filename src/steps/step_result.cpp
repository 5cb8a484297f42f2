#include "steps/step_result.hpp"

#include <algorithm>

namespace backhaul::steps {

bool any_with(const Results& results, Status status) {
  return std::any_of(results.begin(), results.end(),
                     [&](const Result& result) { return result.status == status; });
}

bool any_with(const Results& results, Status status, Kind kind) {
  return std::any_of(results.begin(), results.end(),
                     [&](const Result& result) { return result.status == status && result.kind == kind; });
}

}  // namespace backhaul::steps
