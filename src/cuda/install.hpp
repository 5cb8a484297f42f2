#pragma once

#include <optional>
#include <string>

#include "cuda/toolkit.hpp"

/// The cache of toolkits that backhaul installs from conda-forge.
namespace backhaul::cuda {

/// Empty if there is no home folder.
fs::path toolkit_cache(const Environment& environment);
/// Whether `root` is in a cache, this user's or another's.
bool is_in_a_cache(const fs::path& root);
/// The toolkit at `root` in a cache, if its installation finished and included `packages`.
std::optional<Toolkit> cached_toolkit(const fs::path& root, const Strings& packages);

/// micromamba, mamba or conda.
std::optional<fs::path> find_installer(const Environment& environment);
/// Installs `packages` of that version, or waits for the run that is doing so. Packages run scripts of their
/// own, so `environment` should hold no token.
Toolkit install_toolkit(const fs::path& installer, const std::string& version, const Strings& packages,
                        const Environment& environment, Progress& progress);

}  // namespace backhaul::cuda
