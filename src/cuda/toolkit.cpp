#include "cuda/toolkit.hpp"

#include <fmt/format.h>

#include "cuda/install.hpp"
#include "cuda/layout.hpp"
#include "util/paths.hpp"

namespace backhaul::cuda {
namespace {

using Folders = std::vector<fs::path>;

Folders folders_in(const Environment& environment, const std::string& variable) {
  const Strings parts = split(lookup(environment, variable).value_or(""), ':');
  return {parts.begin(), parts.end()};
}

/// Each is a toolkit or a folder of toolkits.
Folders configured_folders(const policy::ToolkitOptions& options, const Environment& environment) {
  Folders roots = folders_in(environment, "BACKHAUL_TOOLKITS");
  for (const auto& root : options.roots) {
    roots.emplace_back(root.starts_with("~/") ? lookup(environment, "HOME").value_or("") + root.substr(1)
                                              : root);
  }
  Folders folders;
  for (const auto& root : roots) {
    folders.push_back(root);
    append(folders, entries_of(root));
  }
  return folders;
}

Folders system_folders(const Environment& environment) {
  Folders folders = folders_in(environment, "CUDA_HOME");
  append(folders, folders_in(environment, "CUDA_PATH"));
  if (const auto toolkit = toolkit_of_nvcc(environment)) folders.push_back(toolkit->root);
  for (const char* parent : {"/usr/local", "/opt"}) {
    for (const auto& folder : entries_of(parent)) {
      if (folder.filename().string().starts_with("cuda")) folders.push_back(folder);
    }
  }
  return folders;
}

Folders conda_folders(const Environment& environment) {
  Folders folders = folders_in(environment, "CONDA_PREFIX");
  Folders parents = folders_in(environment, "CONDA_ENVS_PATH");
  for (const auto& root : folders_in(environment, "MAMBA_ROOT_PREFIX")) parents.push_back(root / "envs");
  for (const auto& conda : folders_in(environment, "CONDA_EXE")) {
    parents.push_back(conda.parent_path().parent_path() / "envs");
  }
  for (const auto& home : folders_in(environment, "HOME")) {
    parents.push_back(home / ".conda/envs");
    const fs::path list = home / ".conda/environments.txt";
    if (!path_exists(list)) continue;
    for (const auto& line : split(read_file(list), '\n')) folders.emplace_back(trim(line));
  }
  for (const auto& parent : parents) append(folders, entries_of(parent));
  return folders;
}

bool states(const std::string& stated, const std::string& pin) {
  return (stated + ".").starts_with(pin + ".");
}

std::string not_found(const std::string& version, const std::vector<Toolkit>& others, std::string_view next) {
  Strings found;
  for (const auto& other : others)
    found.push_back(fmt::format("{} in {}", other.version, other.root.string()));
  return fmt::format("CUDA {} is not installed{}; {}", version,
                     found.empty() ? "" : " (found " + join(found, ", ") + ")", next);
}

/// Every toolkit in the configured roots, `CUDA_HOME`, `CUDA_PATH`, beside an `nvcc` on `PATH`, in
/// `/usr/local`, in conda environments and in backhaul's cache, in that order.
std::vector<Toolkit> installed_toolkits(const policy::ToolkitOptions& options,
                                        const Environment& environment) {
  Folders folders = configured_folders(options, environment);
  append(folders, system_folders(environment));
  append(folders, conda_folders(environment));
  append(folders, entries_of(toolkit_cache(environment)));

  std::vector<Toolkit> toolkits;
  Folders seen;
  for (const auto& folder : folders) {
    auto toolkit = toolkit_at(folder);
    // conda lists an environment of the cache as soon as it starts to fill it.
    if (toolkit && is_in_a_cache(toolkit->root)) toolkit = cached_toolkit(toolkit->root, options.packages);
    if (!toolkit || has(seen, toolkit->root)) continue;
    seen.push_back(toolkit->root);
    toolkits.push_back(*toolkit);
  }
  return toolkits;
}

}  // namespace

bool may_be(const std::string& stated, const std::string& pin) {
  return states(stated, pin) || states(pin, stated);
}

Search find_toolkit(const std::string& version, const policy::ToolkitOptions& options,
                    const Environment& environment, Progress& progress) {
  const auto toolkits = installed_toolkits(options, environment);
  for (const auto& toolkit : toolkits) {
    if (states(toolkit.version, version)) return {toolkit};
  }
  for (const auto& toolkit : toolkits) {
    if (!may_be(toolkit.version, version)) continue;
    progress.note(fmt::format("using {} for CUDA {}: its files give the version only as {}",
                              toolkit.root.string(), version, toolkit.version));
    return {toolkit};
  }
  if (!options.install) {
    return {.why_not = not_found(version, toolkits, "set CUDA_HOME to it, or pass --install-toolkit")};
  }
  const auto installer = find_installer(environment);
  if (!installer) {
    return {.why_not =
                not_found(version, toolkits, "installing it needs micromamba, mamba or conda on PATH")};
  }
  return {install_toolkit(*installer, version, options.packages, environment, progress)};
}

}  // namespace backhaul::cuda
