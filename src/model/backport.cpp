#include "model/backport.hpp"

#include <fmt/format.h>

namespace backhaul {

Backport start(Plan plan) {
  Result result = stopped({.target = plan.target,
                           .sources = plan.sources,
                           .branch = plan.branch,
                           .base = plan.base,
                           .resolutions = plan.resolutions,
                           .warnings = plan.warnings},
                          plan.stop);
  return {std::move(plan), std::move(result)};
}

Result stopped(Result result, const std::optional<Stop>& stop) {
  if (!stop) return result;
  result.status = stop->status;
  result.error = stop->error;
  if (!stop->reason.empty()) result.warnings.push_back(stop->reason);
  return result;
}

}  // namespace backhaul
