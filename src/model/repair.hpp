#pragma once

#include <optional>
#include <string>

#include "git/oid.hpp"
#include "model/resolution.hpp"

namespace backhaul {

/// What came of running the policy's repair command on a backport. Empty texts are absent values.
struct Repair {
  int attempts = 0;
  bool finished = false;    ///< Whether the backport is the command's result. Otherwise it gave up.
  std::string explanation;  ///< The command's own words. Nothing has checked them.
  std::string difference;   ///< If finished: how the backport's change differs from the source's.
  std::optional<git::Oid> best_attempt;  ///< If not: the commit that got furthest, if any was acceptable.
  std::string best_patch;                ///< That commit as a patch for the target, if it is short.
};

/// Whether a repair command wrote part of a backport, for this target or for another that it was taken from.
inline bool has_repair(const std::vector<Resolution>& resolutions) {
  return std::any_of(resolutions.begin(), resolutions.end(),
                     [](const Resolution& resolution) { return resolution.rule == Rule::repair; });
}

}  // namespace backhaul
