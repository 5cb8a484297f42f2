#include "cuda/wheels.hpp"

#include "util/paths.hpp"
#include "util/pattern.hpp"

namespace backhaul::cuda {
namespace {

/// The CUDA version that a file's name states; empty if it states none. Other libraries, such as cuFFT, and
/// the minor numbers in sonames do not follow the toolkit.
std::string version_in_name(const fs::path& path) {
  static const Pattern named(
      R"(^libnvrtc-builtins\.so\.(\d+\.\d+)|^lib(?:cudart|nvrtc|nvJitLink|cublas)\.so\.(\d+))"
      R"(|^cu(\d\d)$|^nvidia_\w+?_cu\d\d-(\d+\.\d+))");
  const std::string name = path.filename();
  const auto groups = named.find(name);
  if (!groups) return "";
  return std::string(
      *std::find_if(groups->begin() + 1, groups->end(), [](auto group) { return !group.empty(); }));
}

/// The most exact version among `paths` that contradicts the toolkit.
std::string contradiction(const std::vector<fs::path>& paths, const Toolkit& toolkit) {
  std::string found;
  for (const auto& path : paths) {
    const std::string version = version_in_name(path);
    if (version.size() > found.size() && !may_be(version, toolkit.version)) found = version;
  }
  return found;
}

}  // namespace

std::vector<Libraries> other_versions_in(const fs::path& packages, const Toolkit& toolkit) {
  std::vector<Libraries> others;
  for (const auto& wheel : entries_of(packages / "nvidia")) {
    std::vector<fs::path> evidence = entries_of(wheel / "lib");
    evidence.push_back(wheel);
    // nvcc's wheel has no library with a telling name, and its record has the toolkit's version.
    if (wheel.filename() == "cuda_nvcc") {
      for (const auto& record : entries_of(packages)) {
        if (record.filename().string().starts_with("nvidia_cuda_nvcc_")) evidence.push_back(record);
      }
    }
    if (const std::string version = contradiction(evidence, toolkit); !version.empty())
      others.push_back({wheel, version});
  }
  // conda puts them into the environment's `lib`, where its Python looks first.
  const fs::path lib = packages.parent_path().parent_path();
  if (!path_exists(lib.parent_path() / "conda-meta") || lib.parent_path() == toolkit.root) return others;
  std::vector<fs::path> libraries = entries_of(lib);
  std::erase_if(libraries, [](const fs::path& file) { return version_in_name(file).empty(); });
  if (const std::string version = contradiction(libraries, toolkit); !version.empty()) {
    for (const auto& library : libraries) {
      std::error_code error;
      const fs::path file = fs::canonical(library, error);
      if (!error) add_once(others, {file, version});
    }
  }
  return others;
}

}  // namespace backhaul::cuda
