#pragma once

#include "cuda/toolkit.hpp"

namespace backhaul::cuda {

/// A part of CUDA that came with a Python environment. Loaders such as `cuda.pathfinder` prefer it to the
/// toolkit, and no variable switches that off.
struct Libraries {
  fs::path path;  ///< A folder or a file.
  std::string version;
  Strings records;            ///< The `.dist-info` folders that list it.
  bool is_from_wheel = true;  ///< Otherwise it is conda's, and lies among all the environment's libraries.

  bool operator==(const Libraries&) const = default;
};

/// Those of another version than `toolkit`, for a folder from which Python imports packages. A library with
/// version numbers of its own, such as cuBLAS, differs only if it is for another major version of CUDA.
std::vector<Libraries> other_versions_in(const fs::path& packages, const Toolkit& toolkit);

/// Their versions, each once: `13` is left out beside `13.0`.
Strings versions_of(const std::vector<Libraries>& libraries);

}  // namespace backhaul::cuda
