#pragma once

#include "util/environment.hpp"
#include "util/files.hpp"

namespace backhaul {

/// backhaul's folder in the user's cache. Empty if there is no home folder.
inline fs::path cache_home(const Environment& environment) {
  if (const auto cache = lookup(environment, "XDG_CACHE_HOME")) return fs::absolute(*cache) / "backhaul";
  const auto home = lookup(environment, "HOME");
  return home ? fs::absolute(*home) / ".cache/backhaul" : fs::path();
}

}  // namespace backhaul
