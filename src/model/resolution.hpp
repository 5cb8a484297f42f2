#pragma once

#include "util/text.hpp"

namespace backhaul {

/// One stretch of a file that conflicted, beside what it became.
struct Excerpt {
  std::string base;
  std::string target;
  std::string source;
  std::string result;
};

/// Something done to a file that plain `git cherry-pick` would not have done.
struct Resolution {
  std::string path;
  std::string rule;
  bool needs_review = false;  ///< False where the policy decided, true where backhaul did.
  std::string detail;
  Strings dropped;  ///< The parts of the change that a path rule left out.
  std::vector<Excerpt> excerpts;
};

}  // namespace backhaul
