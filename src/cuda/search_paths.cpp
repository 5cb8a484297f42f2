#include "cuda/layout.hpp"
#include "cuda/toolkit.hpp"
#include "util/pattern.hpp"
#include "util/process.hpp"

namespace backhaul::cuda {
namespace {

/// A distribution's toolkit shares its folders with the whole system, which is searched last anyway.
bool is_system_prefix(const fs::path& root) {
  return root == "/" || root == "/usr" || root == "/usr/local";
}

/// The toolkit that holds `path`, no deeper than `targets/x86_64-linux/lib/stubs`.
std::optional<Toolkit> owner_of(const fs::path& path) {
  if (!path.is_absolute()) return std::nullopt;
  fs::path folder = path.lexically_normal();
  for (int depth = 0; depth < 5 && !is_system_prefix(folder); ++depth, folder = folder.parent_path()) {
    auto toolkit = toolkit_at(folder);
    if (toolkit) return is_system_prefix(toolkit->root) ? std::nullopt : toolkit;
    if (is_there(folder / "conda-meta")) break;
  }
  return std::nullopt;
}

/// Whether steps need `folder` although it lies in another toolkit: it holds the driver (`cuda/compat`),
/// or the Python of a conda environment, and no nvcc that could stand in for the right one.
bool is_needed(const fs::path& folder, const Toolkit& toolkit) {
  if (is_there(folder / "libcuda.so.1")) return !contains(folder.string(), "stubs");
  return is_there(folder / "python3") && (!is_there(folder / "nvcc") || is_there(toolkit.root / "bin/nvcc"));
}

bool is_foreign(const fs::path& path, const Toolkit& toolkit) {
  const auto owner = owner_of(path);
  return owner && owner->root != toolkit.root && !is_needed(path, toolkit);
}

void rewrite_search_path(Environment& environment, const std::string& variable,
                         const std::vector<fs::path>& first, const Toolkit& toolkit) {
  Strings folders;
  for (const auto& folder : first) {
    if (is_there(folder) && !is_system_prefix(toolkit.root)) add_once(folders, folder.string());
  }
  for (const auto& folder : split(environment[variable], ':')) {
    if (!is_foreign(folder, toolkit)) add_once(folders, folder);
  }
  environment[variable] = join(folders, ":");
  if (folders.empty()) environment.erase(variable);
}

/// Activating a conda environment puts `-I` and `-L` options here, and compilers try those first.
void drop_foreign_options(std::string& flags, const Toolkit& toolkit) {
  static const Pattern option(R"((?:^|\s)(?:-I|-L|-isystem|-Wl,-rpath(?:-link)?[,=])\s*(/\S+))");
  const std::string original = flags;
  const auto options = option.find_all(original);
  for (auto found = options.rbegin(); found != options.rend(); ++found) {
    const std::string_view whole = found->front();
    if (is_foreign((*found)[1], toolkit)) flags.erase(whole.data() - original.data(), whole.size());
  }
}

/// The toolkit libraries, of any version, that the dynamic loader finds with no search path.
std::vector<fs::path> cached_libraries(const Environment& environment) {
  static const Pattern library(
      R"(=> (/.*/lib(?:cudart|cublas|cufft|cufile|cupti|curand|cusolver|cusparse|npp|nvblas|nvfatbin|)"
      R"(nvJitLink|nvjpeg|nvrtc|nvvm)[^/\n]*)\n)");
  const fs::path ldconfig = find_program("ldconfig", environment).value_or("/sbin/ldconfig");
  if (!is_there(ldconfig)) return {};
  const Exit listing = run_process({.argv = {ldconfig, "-p"}, .environment = environment});
  std::vector<fs::path> libraries;
  for (const auto& found : library.find_all(listing.out)) libraries.emplace_back(found[1]);
  return libraries;
}

}  // namespace

Environment without_other_libraries(Environment environment, const Toolkit& toolkit,
                                    const fs::path& scratch) {
  if (is_system_prefix(toolkit.root)) return environment;  // Its own libraries come from the cache.
  // The loader's error for an empty file names this folder.
  const fs::path folder = scratch / ("hidden-as-not-of-cuda-" + toolkit.version);
  std::map<fs::path, std::optional<Toolkit>> owners;
  for (const auto& library : cached_libraries(environment)) {
    const auto [owner, is_new] = owners.try_emplace(library.parent_path());
    if (is_new) owner->second = owner_of(owner->first);
    if (owner->second && !may_be(owner->second->version, toolkit.version))
      write_file(folder / library.filename(), "");
  }
  if (!is_there(folder)) return environment;
  Strings folders = split(environment["LD_LIBRARY_PATH"], ':');
  folders.push_back(folder);
  environment["LD_LIBRARY_PATH"] = join(folders, ":");
  return environment;
}

Environment with_toolkit(Environment environment, const Toolkit& toolkit) {
  const fs::path& root = toolkit.root;
  const fs::path home = home_of(root);
  const std::map<std::string, std::vector<fs::path>> search_paths{
      {"PATH", {root / "bin"}},
      {"LD_LIBRARY_PATH", {home / "lib64", home / "lib", root / "nvvm/lib64"}},
      {"LIBRARY_PATH", {home / "lib64", home / "lib", home / "lib64/stubs", home / "lib/stubs"}},
      {"CPATH", {home / "include", home / "include/cccl"}},
      {"C_INCLUDE_PATH", {}},
      {"CPLUS_INCLUDE_PATH", {}},
      {"PKG_CONFIG_PATH", {root / "lib/pkgconfig", root / "pkgconfig"}},
      {"CMAKE_PREFIX_PATH", {home}},
  };
  environment.emplace("PATH", "/usr/local/bin:/usr/bin:/bin");
  for (const auto& [variable, first] : search_paths)
    rewrite_search_path(environment, variable, first, toolkit);

  for (const char* variable : {"CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", "CUDAFLAGS"}) {
    if (environment.contains(variable)) drop_foreign_options(environment[variable], toolkit);
  }
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) environment[variable] = home;
  for (const char* variable : {"CUDA_ROOT", "CUDA_TOOLKIT_ROOT_DIR"}) {
    if (environment.contains(variable)) environment[variable] = home;
  }
  environment["CUDAToolkit_ROOT"] = root;
  for (const char* variable : {"CUDACXX", "NVCC"}) {
    if (is_foreign(lookup(environment, variable).value_or(""), toolkit)) environment.erase(variable);
  }
  return environment;
}

}  // namespace backhaul::cuda
