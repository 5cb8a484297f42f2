#pragma once

#include <optional>
#include <vector>

#include "cuda/toolkit.hpp"

/// Where a toolkit keeps its files. Nothing here fails on a folder that is missing or unreadable.
namespace backhaul::cuda {

/// The folder of `root` that has the toolkit's `include` and `lib`: conda keeps them under `targets`.
fs::path home_of(const fs::path& root);

/// The toolkit whose root or home is `folder`.
std::optional<Toolkit> toolkit_at(const fs::path& folder);
/// The toolkit that the `nvcc` on `PATH` is part of, or is a link into.
std::optional<Toolkit> toolkit_of_nvcc(const Environment& environment);

}  // namespace backhaul::cuda
