#pragma once

#include "cuda/toolkit.hpp"

/// How a step comes to see one toolkit and no other.
namespace backhaul::cuda {

/// `environment` with that toolkit first on every search path, and no variable that leads to another.
Environment with_toolkit(Environment environment, const Toolkit& toolkit);

/// `environment` such that what no variable switches off fails when it is used: another version's libraries
/// in the system's cache, and its nvcc in a folder that steps need. Their namesakes go under `scratch`.
Environment with_others_hidden(Environment environment, const Toolkit& toolkit, const fs::path& scratch);

}  // namespace backhaul::cuda
