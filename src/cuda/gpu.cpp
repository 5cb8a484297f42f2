#include "cuda/gpu.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstring>

#include "util/paths.hpp"

namespace backhaul::cuda {
namespace {

/// One of the driver's libraries. It stays loaded, since the driver starts threads of its own.
class DriverLibrary {
public:
  DriverLibrary(const std::string& name, const Environment& environment) {
    for (const auto& folder : folders_in(environment, "LD_LIBRARY_PATH")) load(fs::path(folder) / name);
    load(name);
  }

  [[nodiscard]] bool is_loaded() const { return handle_ != nullptr; }

  /// The function's status, where 0 is success; -1 if the library lacks it.
  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* function = is_loaded() ? dlsym(handle_, name) : nullptr;
    return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -1;
  }

private:
  void load(const std::string& file) {
    if (!is_loaded()) handle_ = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  }

  void* handle_ = nullptr;
};

constexpr int name_size = 256;
constexpr int no_device_status = 100;

std::string driver_release(const Environment& environment) {
  const DriverLibrary management("libnvidia-ml.so.1", environment);
  if (management.call("nvmlInit_v2") != 0) return "";
  std::array<char, name_size> release{};
  management.call("nvmlSystemGetDriverVersion", release.data(), unsigned{name_size - 1});
  management.call("nvmlShutdown");
  return release.data();
}

Strings device_names(const DriverLibrary& driver) {
  int count = 0;
  driver.call("cuDeviceGetCount", &count);
  Strings names;
  for (int i = 0; i < count; ++i) {
    int device = i;
    std::array<char, name_size> name{};
    driver.call("cuDeviceGet", &device, i);
    if (driver.call("cuDeviceGetName", name.data(), name_size - 1, device) == 0)
      names.emplace_back(name.data());
  }
  return names;
}

long major_of(const std::string& version) {
  return parse_number(version.substr(0, version.find('.'))).value_or(0);
}

}  // namespace

Gpus detect_gpus(const Environment& environment) {
  // This spares starting the driver, which applies any other selection itself.
  const auto visible = environment.find("CUDA_VISIBLE_DEVICES");
  if (visible != environment.end() && (visible->second.empty() || visible->second == "-1")) {
    return {.why_none = "CUDA_VISIBLE_DEVICES hides every device"};
  }
  const DriverLibrary driver("libcuda.so.1", environment);
  if (!driver.is_loaded()) return {.why_none = "NVIDIA's driver (libcuda.so.1) is not installed"};

  const int status = driver.call("cuInit", 0U);
  if (status != 0 && status != no_device_status) {
    return {.why_none = fmt::format("the driver does not start (cuInit gives error {})", status)};
  }
  int supported = 0;
  driver.call("cuDriverGetVersion", &supported);
  Gpus gpus{.names = status == 0 ? device_names(driver) : Strings(),
            .driver = driver_release(environment),
            .cuda = fmt::format("{}.{}", supported / 1000, supported % 1000 / 10)};
  if (gpus.driver.empty()) gpus.driver = "for CUDA " + gpus.cuda;
  if (gpus.names.empty()) gpus.why_none = "the driver finds no device";
  return gpus;
}

Gpus visible_with(Gpus gpus, const std::string& selection) {
  // Only the driver knows which device a UUID names.
  if (gpus.names.empty() || contains(selection, "GPU-") || contains(selection, "MIG-")) return gpus;
  const Strings all = std::exchange(gpus.names, {});
  for (const auto& word : split(selection, ',')) {
    const auto index = parse_number(trim(word));
    if (!index || *index >= std::ssize(all)) break;  // As the driver does.
    gpus.names.push_back(all[*index]);
  }
  if (gpus.names.empty())
    gpus.why_none = fmt::format("CUDA_VISIBLE_DEVICES='{}' hides every device", selection);
  return gpus;
}

std::optional<std::string> why_not_runnable(const Gpus& gpus, const std::string& toolkit_version) {
  if (gpus.names.empty()) return "no GPU" + (gpus.why_none.empty() ? "" : ": " + gpus.why_none);
  // Within a major version, an older driver runs what a newer toolkit compiled.
  if (major_of(gpus.cuda) >= major_of(toolkit_version)) return std::nullopt;
  return fmt::format("the driver is too old for CUDA {}: it supports up to {}", toolkit_version, gpus.cuda);
}

std::optional<std::string> driver_limitation(const Gpus& gpus, const std::string& toolkit_version) {
  const Strings parts = split(toolkit_version, '.');
  if (parts.size() < 2 || strverscmp(gpus.cuda.c_str(), (parts[0] + "." + parts[1]).c_str()) >= 0)
    return std::nullopt;
  return fmt::format("the driver supports only CUDA {}, so it cannot load PTX that CUDA {} generates",
                     gpus.cuda, toolkit_version);
}

}  // namespace backhaul::cuda
