#include "cuda/wheels.hpp"

#include <map>

#include "util/paths.hpp"
#include "util/pattern.hpp"

// Up to CUDA 12, each of NVIDIA's wheels has a folder of its own, as `nvidia-cuda-nvrtc-cu12` has
// `nvidia/cuda_nvrtc`. From 13 on, the toolkit's wheels have no suffix, and share `nvidia/cu13`.

namespace backhaul::cuda {
namespace {

/// The wheels whose first two numbers are the toolkit's, each with its library, if it has one.
const std::map<std::string, std::string, std::less<>> numbered_as_toolkit{
    {"cuda_cccl", ""},
    {"cuda_crt", ""},
    {"cuda_culibos", "libculibos"},
    {"cuda_cuobjdump", ""},
    {"cuda_cupti", "libcupti"},
    {"cuda_cuxxfilt", ""},
    {"cuda_nvcc", ""},
    {"cuda_nvdisasm", ""},
    {"cuda_nvrtc", "libnvrtc"},
    {"cuda_profiler_api", ""},
    {"cuda_runtime", "libcudart"},
    {"nvfatbin", "libnvfatbin"},
    {"nvjitlink", "libnvJitLink"},
    {"nvptxcompiler", "libnvptxcompiler"},
    {"nvvm", "libnvvm"},
};

/// The first group of `pattern` that matches a part of the file's name.
std::string stated_in_name(const Pattern& pattern, const fs::path& path) {
  const std::string name = path.filename();
  const auto groups = pattern.find(name);
  return groups ? join({groups->begin() + 1, groups->end()}, "") : "";
}

/// The CUDA version in a library's name, if any. The minor number of a soname or of cuBLAS is not CUDA's.
std::string version_of_library(const fs::path& library) {
  static const Pattern named(R"(^libnvrtc-builtins\.(?:alt\.)?so\.(\d+\.\d+))"
                             R"(|^lib(?:cudart|nvrtc|nvJitLink|nvfatbin)\.so\.(\d+\.\d+)\.\d)"
                             R"(|^lib(?:cudart|nvrtc|nvJitLink|nvfatbin|cublas|cublasLt)\.so\.(\d+))");
  return stated_in_name(named, library);
}

/// `13` for the folder `cu13`, and nothing for one that belongs to a single wheel.
std::string version_of_shared_folder(const fs::path& folder) {
  static const Pattern named(R"(^cu(\d\d)$)");
  return stated_in_name(named, folder);
}

/// Collects what differs from a toolkit in one folder of Python packages.
class Differences {
public:
  Differences(fs::path packages, const Toolkit& toolkit)
      : packages_(std::move(packages)), toolkit_(toolkit) {}

  std::vector<Libraries> find() && {
    for (const auto& entry : entries_of(packages_)) read_record(entry);
    // Some installers leave no records.
    for (const auto& folder : entries_of(packages_ / "nvidia")) read_names(folder);
    read_conda_environment(packages_.parent_path().parent_path().parent_path());
    return std::move(found_);
  }

private:
  [[nodiscard]] bool differs(const std::string& version) const {
    return !version.empty() && !may_be(version, toolkit_.version);
  }

  void add(const Libraries& libraries) {
    if (!differs(libraries.version)) return;
    // A step may have installed a wheel into a folder that was hidden, which leaves only its record.
    if (libraries.records.empty() && !path_exists(libraries.path)) return;
    const auto holder = std::find_if(found_.begin(), found_.end(), [&](const Libraries& other) {
      return is_within(libraries.path, other.path);
    });
    if (holder == found_.end()) return found_.push_back(libraries);
    for (const auto& record : libraries.records) add_once(holder->records, record);
  }

  /// What a wheel's name alone says that it has: its own folder, or its library in the shared one.
  void add_wheel(const std::string& wheel, const std::string& version, bool shares_folder) {
    if (!shares_folder) return add({packages_ / "nvidia" / wheel, version});
    const auto row = numbered_as_toolkit.find(wheel);
    if (row == numbered_as_toolkit.end() || row->second.empty()) return;
    for (const auto& file : entries_of(shared_folder_for(version) / "lib")) {
      if (file.filename().string().starts_with(row->second)) add({file, version});
    }
  }

  [[nodiscard]] fs::path shared_folder_for(const std::string& version) const {
    return packages_ / "nvidia" / ("cu" + version.substr(0, version.find('.')));
  }

  void read_record(const fs::path& record) {
    static const Pattern named(R"(^nvidia_(\w+?)(?:_cu(\d\d))?-(\d+\.\d+).*\.dist-info$)");
    // The largest part of a file's path that its wheel shares with no other.
    static const Pattern own_part(
        R"(^(nvidia/cu\d\d/\w+/\w[^/,]*)|^(nvidia/\w+/cu\d\d)/|^(nvidia/[a-z_]+)/)");
    static const Pattern python_file(R"(^[^,]*\.pyc?,)");
    const std::string name = record.filename();
    const auto groups = named.find(name);
    if (!groups) return;
    const std::string wheel((*groups)[1]);
    const bool has_suffix = !(*groups)[2].empty();
    const std::string version((*groups)[numbered_as_toolkit.contains(wheel) ? 3 : 2]);
    if (!differs(version)) return;
    const fs::path shared = shared_folder_for(version);
    if (differs(version_of_shared_folder(shared))) add({shared, version});
    const Strings files = split(read_if_present(record / "RECORD"), '\n');
    for (const auto& line : files) {
      const auto part = own_part.find(line);
      if (part && !python_file.matches(line))
        add({packages_ / join({part->begin() + 1, part->end()}, ""), version, {name}});
    }
    if (files.empty()) add_wheel(wheel, version, !has_suffix);
  }

  void read_names(const fs::path& folder) {
    const std::string major = version_of_shared_folder(folder);
    add({folder, major});
    // Backwards, so that NVRTC's builtins, whose name is the most exact, come before NVRTC.
    const std::vector<fs::path> libraries = entries_of(folder / "lib");
    for (auto library = libraries.rbegin(); library != libraries.rend(); ++library) {
      const std::string version = version_of_library(*library);
      if (major.empty()) add({folder, version});
      for (const auto& [wheel, stem] : numbered_as_toolkit) {
        if (!major.empty() && !stem.empty() && library->filename().string().starts_with(stem))
          add_wheel(wheel, version, true);
      }
    }
  }

  /// conda puts them into the environment's `lib`, where its Python looks first, as links to full names.
  void read_conda_environment(const fs::path& prefix) {
    static const Pattern nvvm(R"(^cuda-nvvm-impl-(\d+\.\d+))");
    if (!path_exists(prefix / "conda-meta") || prefix == toolkit_.root) return;
    for (const auto& link : entries_of(prefix / "lib")) {
      if (version_of_library(link).empty()) continue;
      const fs::path file = real_path(link);
      add({file, version_of_library(file), {}, false});
    }
    for (const auto& record : entries_of(prefix / "conda-meta"))
      add({prefix / "nvvm", stated_in_name(nvvm, record), {}, false});
  }

  fs::path packages_;
  const Toolkit& toolkit_;
  std::vector<Libraries> found_;
};

}  // namespace

std::vector<Libraries> other_versions_in(const fs::path& packages, const Toolkit& toolkit) {
  return Differences(packages, toolkit).find();
}

Strings versions_of(const std::vector<Libraries>& libraries) {
  Strings versions;
  for (const auto& one : libraries) {
    const auto is_more_exact = [&](const Libraries& other) {
      return other.version.starts_with(one.version + ".");
    };
    if (std::none_of(libraries.begin(), libraries.end(), is_more_exact)) add_once(versions, one.version);
  }
  return versions;
}

}  // namespace backhaul::cuda
