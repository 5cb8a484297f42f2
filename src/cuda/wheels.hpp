#pragma once

#include "cuda/toolkit.hpp"

namespace backhaul::cuda {

/// CUDA libraries that came with a Python environment. Loaders such as `cuda.pathfinder` prefer them to
/// the toolkit, and no variable switches that off.
struct Libraries {
  fs::path path;  ///< A wheel's folder, or one library.
  std::string version;

  bool operator==(const Libraries&) const = default;
};

/// Those of another version than `toolkit`, for a folder from which Python imports packages.
std::vector<Libraries> other_versions_in(const fs::path& packages, const Toolkit& toolkit);

}  // namespace backhaul::cuda
