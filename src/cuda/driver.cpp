#include "cuda/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/auxv.h>

#include <array>
#include <nlohmann/json.hpp>

#include "util/paths.hpp"
#include "util/pattern.hpp"

namespace backhaul::cuda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gpu, name, capability)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gpus, devices, driver, cuda, why_none)

namespace {

/// One of the driver's libraries. It stays loaded, since the driver starts threads of its own.
class DriverLibrary {
public:
  explicit DriverLibrary(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {}

  [[nodiscard]] bool is_loaded() const { return handle_ != nullptr; }

  [[nodiscard]] fs::path file() const {
    const link_map* map = nullptr;
    return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? real_path(map->l_name) : fs::path();
  }

  /// The function's status, where 0 is success; -1 if the library lacks it.
  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* function = is_loaded() ? dlsym(handle_, name) : nullptr;
    return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -1;
  }

private:
  void* handle_;
};

constexpr int name_size = 256;
constexpr int no_device_status = 100;
constexpr int capability_major_attribute = 75;
constexpr int capability_minor_attribute = 76;
/// Marks the answer among whatever the driver prints.
constexpr std::string_view answer_prefix = "backhaul-gpus ";

std::string kernel_driver_release() {
  const DriverLibrary management("libnvidia-ml.so.1");
  if (management.call("nvmlInit_v2") != 0) return "";
  std::array<char, name_size> release{};
  management.call("nvmlSystemGetDriverVersion", release.data(), unsigned{name_size - 1});
  management.call("nvmlShutdown");
  return release.data();
}

/// cuda-compat brings a newer libcuda than the kernel's driver, and only its file's name says which.
std::string driver_release(const DriverLibrary& driver) {
  static const Pattern named(R"(/libcuda\.so\.(\d{3,}\.[\d.]+)$)");
  const std::string file = driver.file();
  const auto groups = named.find(file);
  std::string kernel = kernel_driver_release();
  if (!groups || (*groups)[1] == kernel) return kernel;
  return std::string((*groups)[1]) + (kernel.empty() ? "" : " over " + kernel);
}

std::vector<Gpu> devices_of(const DriverLibrary& driver) {
  int count = 0;
  driver.call("cuDeviceGetCount", &count);
  std::vector<Gpu> devices;
  for (int i = 0; i < count; ++i) {
    int device = i;
    std::array<char, name_size> name{};
    driver.call("cuDeviceGet", &device, i);
    if (driver.call("cuDeviceGetName", name.data(), name_size - 1, device) != 0) continue;
    int major = 0;
    int minor = 0;
    driver.call("cuDeviceGetAttribute", &major, capability_major_attribute, device);
    driver.call("cuDeviceGetAttribute", &minor, capability_minor_attribute, device);
    devices.push_back({name.data(), major * 10 + minor});
  }
  return devices;
}

Gpus ask_driver(const Environment& environment) {
  const auto selection = environment.find("CUDA_VISIBLE_DEVICES");
  const bool selects = selection != environment.end();
  // This spares starting the driver, which applies any other selection itself.
  if (selects && (selection->second.empty() || selection->second == "-1"))
    return {.why_none = "CUDA_VISIBLE_DEVICES hides every device"};
  const DriverLibrary driver("libcuda.so.1");
  if (!driver.is_loaded()) {
    const std::string reason = dlerror();  // NOLINT(concurrency-mt-unsafe): this process has one thread.
    return {.why_none = reason.starts_with("libcuda.so.1: cannot open")
                            ? "NVIDIA's driver (libcuda.so.1) is not installed"
                            : "NVIDIA's driver cannot be loaded: " + reason};
  }
  const std::string with = selects ? fmt::format(" with CUDA_VISIBLE_DEVICES='{}'", selection->second) : "";
  const int status = driver.call("cuInit", 0U);
  if (status != 0 && status != no_device_status) {
    return {.why_none = fmt::format("the driver {} does not start{} (cuInit gives error {})",
                                    driver.file().string(), with, status)};
  }
  int supported = 0;
  driver.call("cuDriverGetVersion", &supported);
  Gpus gpus{.devices = status == 0 ? devices_of(driver) : std::vector<Gpu>(),
            .driver = driver_release(driver),
            .cuda = fmt::format("{}.{}", supported / 1000, supported % 1000 / 10)};
  if (gpus.driver.empty()) gpus.driver = "for CUDA " + gpus.cuda;
  if (gpus.devices.empty()) gpus.why_none = "the driver finds no device" + with;
  return gpus;
}

}  // namespace

Strings driver_query_files() {
  Strings files{real_path("/proc/self/exe")};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* found) {
        // The loader crashes if it is told to load itself.
        if (contains(library->dlpi_name, "/") && library->dlpi_addr != getauxval(AT_BASE))
          static_cast<Strings*>(found)->push_back(real_path(library->dlpi_name));
        return 0;
      },
      &files);
  return files;
}

Command driver_query(Environment environment, const fs::path& directory) {
  const Strings files = driver_query_files();
  // The step's LD_LIBRARY_PATH may lack backhaul's libraries, or lead to namesakes that it cannot run with.
  Strings preloaded = folders_in(environment, "LD_PRELOAD");
  preloaded.insert(preloaded.end(), files.begin() + 1, files.end());
  environment["LD_PRELOAD"] = join(preloaded, ":");
  return {.argv = {files.front(), driver_query_argument},
          .directory = directory,
          .environment = std::move(environment),
          .timeout = std::chrono::minutes(5)};
}

std::string answer_driver_query(const Environment& environment) {
  const nlohmann::json answer = ask_driver(environment);
  return fmt::format("\n{}{}\n", answer_prefix,
                     answer.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

Gpus read_driver_answer(const Exit& exit) {
  for (const auto& line : split(exit.out, '\n')) {
    if (!line.starts_with(answer_prefix)) continue;
    try {
      return nlohmann::json::parse(line.substr(answer_prefix.size())).get<Gpus>();
    } catch (const nlohmann::json::exception&) {
      break;
    }
  }
  if (exit.timed_out) return {.why_none = "the driver does not answer"};
  const std::string complaint(first_line(trim(exit.err)));
  return {.why_none = fmt::format("the process that asks the driver exited with {}{}", exit.code,
                                  complaint.empty() ? "" : ": " + complaint)};
}

}  // namespace backhaul::cuda
