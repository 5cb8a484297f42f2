#include "cuda/toolkit.hpp"

#include <fmt/format.h>

#include <set>

#include "cuda/install.hpp"
#include "cuda/layout.hpp"
#include "util/paths.hpp"

namespace backhaul::cuda {
namespace {

/// Adds the entries of `parent`.
void add_entries(Strings& folders, const fs::path& parent) {
  for (const auto& entry : entries_of(parent)) folders.push_back(entry);
}

/// Each is a toolkit or a folder of toolkits.
Strings configured_folders(const policy::ToolkitOptions& options, const Environment& environment) {
  Strings roots = folders_in(environment, "BACKHAUL_TOOLKITS");
  for (const auto& root : options.roots) {
    roots.emplace_back(root.starts_with("~/") ? lookup(environment, "HOME").value_or("") + root.substr(1)
                                              : root);
  }
  Strings folders;
  for (const auto& root : roots) {
    folders.push_back(root);
    add_entries(folders, root);
  }
  return folders;
}

Strings system_folders(const Environment& environment) {
  Strings folders = folders_in(environment, "CUDA_HOME");
  append(folders, folders_in(environment, "CUDA_PATH"));
  if (const auto toolkit = toolkit_of_nvcc(environment)) folders.push_back(toolkit->root);
  for (const char* parent : {"/usr/local", "/opt"}) {
    for (const auto& folder : entries_of(parent)) {
      if (folder.filename().string().starts_with("cuda")) folders.push_back(folder);
    }
  }
  return folders;
}

Strings conda_folders(const Environment& environment) {
  Strings folders = folders_in(environment, "CONDA_PREFIX");
  const auto home = lookup(environment, "HOME");
  for (const auto& line : split(home ? read_if_present(*home + "/.conda/environments.txt") : "", '\n'))
    folders.emplace_back(trim(line));
  for (const auto& parent : folders_in(environment, "CONDA_ENVS_PATH")) add_entries(folders, parent);
  if (const auto root = lookup(environment, "MAMBA_ROOT_PREFIX")) add_entries(folders, *root + "/envs");
  if (const auto conda = lookup(environment, "CONDA_EXE"))
    add_entries(folders, fs::path(*conda).parent_path().parent_path() / "envs");
  if (home) add_entries(folders, *home + "/.conda/envs");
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
  Strings folders = configured_folders(options, environment);
  append(folders, system_folders(environment));
  append(folders, conda_folders(environment));
  add_entries(folders, toolkit_cache(environment));

  std::vector<Toolkit> toolkits;
  std::set<fs::path> seen;
  for (const auto& folder : folders) {
    auto toolkit = toolkit_at(folder);
    // conda lists an environment of the cache as soon as it starts to fill it.
    if (toolkit && is_in_a_cache(toolkit->root)) toolkit = cached_toolkit(toolkit->root, options.packages);
    if (toolkit && seen.insert(toolkit->root).second) toolkits.push_back(*toolkit);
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
